//! `.npy` files and `.npz` archives.

use std::{env, fmt::Debug, fs, io, path::PathBuf};

use psiray::{
    npy::{self, Dtype, Error, ErrorKind},
    prelude::*,
};

/// A version 1.0 file with this dictionary.
fn file_with(dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = u16::try_from(dictionary.len()).unwrap().to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], dictionary.as_bytes(), data].concat()
}

fn file(code: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    file_with(&format!("{{'descr': '{code}', 'fortran_order': {order}, 'shape': {shape}}}\n"), data)
}

#[track_caller]
fn refused<T: Debug>(result: Result<T, Error>, kind: ErrorKind, text: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}

fn converted<From: Dtype, To: Dtype>(value: From) -> Result<To, Error> {
    let mut bytes = Vec::new();
    npy::write_to(&mut bytes, &Array::from_elem((), value))?;
    Ok(npy::Reader::new(&bytes[..])?.read_as::<To, ()>()?[[]])
}

#[test]
fn any_strides_survive_a_round_trip_through_one_stream() {
    let values: Vec<i32> = (0..300_000).collect();
    let views = [([500, 1], 0), ([1, 300], 0), ([-1000, 2], 299_000), ([0, 1], 7)]
        .map(|(strides, first)| View::from_strides([300, 500], strides, first, &values).unwrap());
    let mut bytes = Vec::new();
    views.iter().for_each(|view| npy::write_to(&mut bytes, view).unwrap());
    let mut stream = bytes.as_slice();
    for view in views {
        assert_eq!(npy::read_from::<i32, shape![300, _]>(&mut stream).unwrap(), view);
    }
    assert!(stream.is_empty());
}

#[test]
fn expressions_are_written() {
    let (m, mut bytes) = (array![[1, 2, 3], [4, 5, 6]], Vec::new());
    npy::write_to(&mut bytes, m.t() * 10).unwrap();
    npy::write_to(&mut bytes, m.rev().par()).unwrap();
    let mut stream = bytes.as_slice();
    let mut next = || npy::read_from::<i32, shape![_, _]>(&mut stream).unwrap();
    assert_eq!(next(), array![[10, 40], [20, 50], [30, 60]]);
    assert_eq!(next(), array![[4, 5, 6], [1, 2, 3]]);
    #[cfg(target_pointer_width = "64")]
    refused(npy::write_to(io::sink(), iota(1usize << 60)), ErrorKind::TooLarge, "too large");
}

#[test]
fn fortran_order_and_big_endian_are_undone() {
    for dims in [[2, 3, 1, 4], [33, 5, 7, 41], [1, 1, 9, 1], [2, 0, 3, 1], [2, 1, 1, 3000]] {
        let [a, b, c, d] = dims;
        let data: Vec<u8> = (0..(a * b * c * d) as u16).flat_map(u16::to_be_bytes).collect();
        let bytes = file(">u2", "True", &format!("({a}, {b}, {c}, {d})"), &data);
        let expected = Array::from_fn(dims, |[i, j, k, l]| (i + a * (j + b * (k + c * l))) as u16);
        assert_eq!(expected, npy::read_from::<u16, shape![_, _, _, _]>(&bytes[..]).unwrap());
        let flat = npy::Reader::new(&bytes[..]).unwrap().flattened().read::<u16, shape![_]>();
        assert_eq!(flat.unwrap().as_slice(), expected.as_slice());
    }
}

#[test]
fn odd_but_valid_files_are_read() {
    let bytes = file("|b1", "False", "(3L,)", &[0, 1, 200]);
    assert_eq!(
        npy::read_from::<bool, shape![3]>(&bytes[..]).unwrap().as_slice(),
        [false, true, true]
    );
    let bytes = file("|u1", "True", "(2, 1, 1, 1, 1, 1, 1, 1, 2)", &[1, 2, 3, 4]);
    let flat = npy::Reader::new(&bytes[..]).unwrap().flattened().read::<u8, shape![_]>();
    assert_eq!(flat.unwrap().as_slice(), [1, 3, 2, 4]);
}

#[test]
fn conversions_round_floats_and_lose_nothing_else() {
    assert_eq!(converted::<_, f32>(0.1f64).unwrap(), 0.1);
    assert_eq!(converted::<_, f32>(u64::MAX).unwrap(), 18446744073709551616.0);
    assert_eq!(converted::<_, f32>(f64::NEG_INFINITY).unwrap(), f32::NEG_INFINITY);
    assert!(converted::<_, f32>(f64::NAN).unwrap().is_nan());
    assert_eq!(converted::<_, Complex<f32>>(-3i8).unwrap(), Complex::new(-3.0, 0.0));
    assert_eq!(converted::<_, u64>(1e19).unwrap(), 10_000_000_000_000_000_000);
    assert_eq!(converted::<_, i64>(i64::MIN as f64).unwrap(), i64::MIN);
    assert_eq!(converted::<_, usize>(true).unwrap(), 1);
    assert!(converted::<_, bool>(1.0).unwrap());
    refused(converted::<_, u8>(256), ErrorKind::Value, "u8 cannot hold the value 256");
    refused(converted::<_, u64>(-1), ErrorKind::Value, "-1");
    refused(converted::<_, i32>(2.5), ErrorKind::Value, "2.5");
    refused(converted::<_, i32>(f32::NAN), ErrorKind::Value, "NaN");
    refused(converted::<_, i64>(i64::MAX as f64), ErrorKind::Value, "9.223372036854776e18");
    refused(converted::<_, f32>(1e39), ErrorKind::Value, "1e39");
    refused(converted::<_, bool>(2), ErrorKind::Value, "2");
    refused(converted::<_, f64>(Complex::new(1.0, 0.0)), ErrorKind::Type, "complex");
}

#[test]
fn refusals_name_the_path_type_and_shape() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("x.npy");
    refused(npy::Reader::open(&path), ErrorKind::Io(io::ErrorKind::NotFound), "x.npy: ");
    npy::write(&path, &array![[1i16, 2, 3]]).unwrap();
    let about = |problem| format!("{}: i16 array of shape [1, 3]: {problem}", path.display());
    refused(npy::read::<f32, shape![_, _]>(&path), ErrorKind::Type, &about("expected f32"));
    refused(npy::read::<i16, shape![_]>(&path), ErrorKind::Shape, &about("expected shape [_]"));
    refused(
        npy::read::<i16, shape![_, 4]>(&path),
        ErrorKind::Shape,
        &about("expected shape [_, 4]"),
    );
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_claimed_size_is_never_reserved() {
    // Reserving a petabyte would fail, and give another error.
    let bytes = file("|u1", "False", "(1000000000000000,)", &[0; 5]);
    let short = "1000000000000000 bytes expected, 5 found";
    refused(npy::read_from::<u8, shape![_]>(&bytes[..]), ErrorKind::Malformed, short);
    let on_disk = tempfile::NamedTempFile::new().unwrap();
    fs::write(&on_disk, &bytes).unwrap();
    refused(npy::Reader::open(&on_disk), ErrorKind::Malformed, short);
    let long_header = b"\x93NUMPY\x02\x00\xff\xff\xff\xff";
    refused(npy::Reader::new(&long_header[..]), ErrorKind::Malformed, "claims 4294967295 bytes");
}

#[test]
fn bad_headers_are_refused() {
    use ErrorKind::{Malformed, TooLarge, Unsupported};
    for (bytes, kind, text) in [
        (Vec::new(), Malformed, "empty"),
        (b"1,2,3\n4,5,6\n".into(), Malformed, "not a .npy file"),
        (b"PK\x03\x04....".into(), Malformed, ".npz archive"),
        (b"\x93NUMPY\x04\x00".into(), Unsupported, "version 4.0"),
        (file("<f8", "False", "(-1,)", &[]), Malformed, "no valid 'shape'"),
        (file("<f8", "0", "(1,)", &[]), Malformed, "no valid 'fortran_order'"),
        (file("<f8", "False", "(0, 4294967296, 4294967296)", &[]), TooLarge, "too large"),
        (file("<c16", "False", "(2000000000000000000,)", &[]), TooLarge, "too large"),
        (file("<U3", "False", "(2,)", &[]), Unsupported, "\"<U3\" array of shape [2]"),
        (file("<f16", "False", "()", &[]), Unsupported, "not supported"),
        (file("", "False", "()", &[]), Unsupported, "not known"),
        (file_with("{'descr': [('a', '<f4')]}", &[]), Unsupported, "records"),
        (file_with(&"(".repeat(9000), &[]), Malformed, "not a plain dictionary"),
        (file_with(&format!("{}1", "-".repeat(9000)), &[]), Malformed, "not a plain dictionary"),
    ] {
        refused(npy::Reader::new(&bytes[..]), kind, text);
    }
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let bytes = file("<i2", "True", "(2, 2)", &[1; 8]);
    let read = |bytes: &[u8]| npy::Reader::new(bytes)?.flattened().read_as::<f64, shape![_]>();
    for at in 0..bytes.len() {
        assert_eq!(read(&bytes[..at]).unwrap_err().kind(), ErrorKind::Malformed);
        for byte in *b"\x00\xff09'-\\" {
            let mut changed = bytes.clone();
            changed[at] = byte;
            assert!(read(&changed).map_or(true, |array| array.len() <= 4));
        }
    }
}

#[cfg(unix)]
#[test]
fn writing_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [link, target, plain] = ["link", "target", "plain"].map(|name| directory.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("target", &link).unwrap();
    npy::write(&link, &array![1]).unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&target), mode(&plain));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    npy::write(&link, &array![2]).unwrap();
    assert!(link.is_symlink());
    assert_eq!(mode(&target), 0o640);
    assert_eq!(npy::read::<i32, shape![1]>(&target).unwrap(), array![2]);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 3);
}

/// Runs itself again in a process whose files may not grow past a few kilobytes.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    const CHILD_PATH: &str = "PSIRAY_TEST_LIMITED_FILE";
    if let Some(path) = env::var_os(CHILD_PATH) {
        let (large, full) = (Array::from_elem([100_000], 1.0), io::ErrorKind::FileTooLarge);
        refused(npy::write(&path, &large), ErrorKind::Io(full), "old.npy");
        #[cfg(feature = "npz")]
        {
            let mut writer = psiray::npz::Writer::create(&path).unwrap();
            refused(writer.add("large", &large), ErrorKind::Io(full), "old.npy: large");
            assert!(writer.finish().is_err());
        }
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("old.npy");
    fs::write(&path, "old").unwrap();
    let child = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" a_failed_write_leaves_the_old_file"])
        .arg(env::current_exe().unwrap())
        .env(CHILD_PATH, &path)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("ok. 1 passed"), "{child:?}");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[cfg(feature = "npz")]
mod archives {
    use psiray::npz::{Archive, Writer};

    use super::*;

    fn archive(compressed: bool) -> Vec<u8> {
        let writer = Writer::new(io::Cursor::new(Vec::new()));
        let mut writer = if compressed { writer.compressed() } else { writer };
        writer.add("ramp", &Array::from_fn([5000], |[i]| (i % 7) as u8)).unwrap();
        refused(writer.add("ramp", &array![0]), ErrorKind::Name, "already");
        writer.add("größe", &array![[2.5]]).unwrap();
        writer.finish().unwrap().into_inner()
    }

    #[test]
    fn arrays_come_back_by_name() {
        assert!(archive(true).len() < 1000);
        for compressed in [false, true] {
            let mut archive = Archive::new(io::Cursor::new(archive(compressed))).unwrap();
            assert_eq!(archive.names(), ["ramp", "größe"]);
            assert_eq!(archive.read::<f64, shape![1, 1]>("größe").unwrap(), array![[2.5]]);
            let ramp = archive.read_as::<usize, shape![_]>("ramp").unwrap();
            assert_eq!(ramp, Array::from_fn([5000], |[i]| i % 7));
            refused(archive.read::<u8, ()>("x"), ErrorKind::Name, "[\"ramp\", \"größe\"]");
            refused(
                archive.read::<u8, ()>("ramp"),
                ErrorKind::Shape,
                "ramp: u8 array of shape [5000]",
            );
        }
    }

    #[test]
    fn damage_is_found() {
        let mut bytes = archive(false);
        refused(Archive::new(io::Cursor::new(&bytes[..3000])), ErrorKind::Malformed, "archive");
        bytes[3000] ^= 1;
        let read = Archive::new(io::Cursor::new(bytes)).unwrap().read::<u8, shape![_]>("ramp");
        refused(read, ErrorKind::Malformed, "checksum");
    }

    #[test]
    fn an_unfinished_archive_replaces_nothing() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("old.npz");
        fs::write(&path, "old").unwrap();
        Writer::create(&path).unwrap().add("x", &array![1]).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[test]
    #[ignore = "needs PSIRAY_DATA"]
    fn numpys_archives_are_read() {
        for name in ["stored.npz", "compressed.npz"] {
            let mut archive = Archive::open(sample(name)).unwrap();
            assert_eq!(ramp(|k| k as i16), archive.read::<_, shape![2, 3, 4]>("b").unwrap());
            assert_eq!(ramp(complex), archive.read::<_, shape![2, 3, 4]>("z").unwrap());
            assert_eq!(ramp(f64::from), archive.read::<_, shape![2, 3, 4]>("arr_0").unwrap());
        }
    }

    #[test]
    #[ignore = "needs NumPy"]
    fn numpy_reads_our_archives() {
        for compressed in [false, true] {
            let path = tempfile::NamedTempFile::new().unwrap();
            fs::write(&path, archive(compressed)).unwrap();
            let script = "import sys, numpy; z = numpy.load(sys.argv[1])\n\
                print(z['ramp'].sum(), z['gr\\xf6\\xdfe'].tolist())";
            assert_eq!(crate::python::run(script, path.path()).trim(), "14995 [[2.5]]");
        }
    }
}

fn sample(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("PSIRAY_DATA").expect("PSIRAY_DATA is not set"))
        .join("npy")
        .join(name)
}

fn ramp<T: Dtype>(value: impl Fn(u8) -> T) -> Array<T, shape![_, _, _]> {
    Array::from_fn([2, 3, 4], |[p, q, r]| value((12 * p + 4 * q + r) as u8))
}

fn complex(k: u8) -> Complex<f32> {
    Complex::new(k.into(), f32::from(k) - 24.0)
}

/// Calls `$check(name, value of k)` for every element type.
macro_rules! for_types {
    ($check:path $(, $argument:expr)?) => {
        $check($($argument,)? "bool", |k| k % 5 == 0);
        $check($($argument,)? "c64", complex);
        $check($($argument,)? "c128", |k| Complex::new(k.into(), f64::from(k) - 24.0));
        #[cfg(feature = "half")]
        $check($($argument,)? "f16", half::f16::from);
        $check($($argument,)? "i8", u8::cast_signed);
        for_types!(@from $check, [$($argument,)?], u8 u16 u32 u64 i16 i32 i64 f32 f64);
    };
    (@from $check:path, [$($argument:expr,)?], $t:ident $($rest:ident)*) => {
        $check($($argument,)? stringify!($t), $t::from);
        for_types!(@from $check, [$($argument,)?], $($rest)*);
    };
    (@from $check:path, $argument:tt,) => {};
}

#[test]
#[ignore = "needs PSIRAY_DATA"]
fn numpys_files_are_read_in_every_layout() {
    fn check<T: Dtype + PartialEq + Debug>(name: &str, value: fn(u8) -> T) {
        let layouts: &[_] =
            if size_of::<T>() == 1 { &["c", "f"] } else { &["c_le", "c_be", "f_le", "f_be"] };
        let wide = ramp(|k| converted::<T, Complex<f64>>(value(k)).unwrap());
        for layout in layouts {
            let path = sample(&format!("{name}_{layout}.npy"));
            assert_eq!(npy::read::<T, shape![2, 3, 4]>(&path).unwrap(), ramp(value), "{path:?}");
            assert_eq!(wide, npy::read_as::<_, shape![2, 3, 4]>(&path).unwrap(), "{path:?}");
        }
    }
    for_types!(check);
}

#[test]
#[ignore = "needs PSIRAY_DATA"]
fn numpys_versions_shapes_and_limits_are_read() {
    fn read<T: Dtype, S: psiray::shape::Shape>(name: &str) -> Array<T, S> {
        npy::read(sample(&format!("{name}.npy"))).unwrap()
    }
    assert_eq!(ramp(f64::from), read::<_, shape![2, 3, 4]>("version_2"));
    assert_eq!(ramp(f64::from), read::<_, shape![2, 3, 4]>("version_3"));
    assert_eq!(read::<f64, ()>("shape_0d")[[]], 2.5);
    assert_eq!(read::<f64, shape![_, _]>("shape_0x3").dims(), [0, 3]);
    assert_eq!(read::<f64, shape![1, 1]>("shape_1x1"), array![[2.5]]);
    assert_eq!(read::<f64, shape![24]>("shape_24").as_slice(), ramp(f64::from).as_slice());
    let transposed = Array::from_fn([4, 3, 2], |[r, q, p]| (12 * p + 4 * q + r) as f64);
    assert_eq!(transposed, read::<_, shape![4, 3, 2]>("transposed"));

    macro_rules! limits {
        ($($t:ident)*) => {$(
            let limits = read::<$t, shape![2]>(concat!("limits_", stringify!($t)));
            assert_eq!(limits.as_slice(), [$t::MIN, $t::MAX]);
        )*};
        (float $t:ty, $name:literal) => {
            let limits = read::<$t, shape![6]>($name);
            let (zero, least) = (-<$t>::from_bits(0), <$t>::from_bits(1));
            let expected = [zero, least, <$t>::MAX, <$t>::INFINITY, <$t>::NEG_INFINITY];
            assert!(expected.iter().zip(&limits).all(|(a, b)| a.to_bits() == b.to_bits()));
            assert!(limits[[5]].is_nan());
        };
    }
    limits!(u8 u16 u32 u64 i8 i16 i32 i64);
    limits!(float f32, "limits_f32");
    limits!(float f64, "limits_f64");
    #[cfg(feature = "half")]
    limits!(float half::f16, "limits_f16");
}

#[test]
#[ignore = "needs PSIRAY_DATA"]
fn files_that_numpy_refuses_are_refused() {
    use ErrorKind::{Malformed, TooLarge, Unsupported};
    for (name, kind, text) in [
        (
            "truncated_data",
            Malformed,
            "[2, 3, 4]: the data is short: 192 bytes expected, 180 found",
        ),
        ("truncated_header", Malformed, "header.npy: the file ends inside the header"),
        ("object", Unsupported, "object arrays are not supported"),
        (
            "overflow_to_0",
            TooLarge,
            "f64 array of shape [4294967296, 4294967296]: the shape is too",
        ),
        (
            "overflow_to_4",
            TooLarge,
            "f64 array of shape [4611686018427387905, 4]: the shape is too",
        ),
    ] {
        refused(npy::Reader::open(sample(&format!("bad_{name}.npy"))), kind, text);
    }
}

#[test]
#[ignore = "needs NumPy"]
fn numpy_reads_what_we_write() {
    fn write<T: Dtype>(directory: &tempfile::TempDir, name: &str, value: fn(u8) -> T) {
        npy::write(directory.path().join(format!("{name}.npy")), &ramp(value)).unwrap();
    }
    let directory = tempfile::tempdir().unwrap();
    for_types!(write, &directory);
    let path = |name| directory.path().join(name);
    npy::write(path("fortran"), View::from_column_major([2, 2], &[1, 2, 3, 4]).unwrap()).unwrap();
    npy::write(path("strided"), View::from_strides([2], [-2], 2, &[1, 2, 3]).unwrap()).unwrap();
    npy::write(path("scalar"), &Array::from_elem((), 2.5)).unwrap();
    npy::write(path("empty"), &Array::<f32, _>::zeros([0, 3])).unwrap();
    let script = "import sys, pathlib, numpy
root = pathlib.Path(sys.argv[1])
k = numpy.arange(24).reshape(2, 3, 4)
paths = list(root.glob('*.npy'))
for path in paths:
    a = numpy.load(path)
    assert path.stem in (f'{a.dtype.kind}{8 * a.itemsize}', a.dtype.name), path
    assert numpy.array_equal(a, {'b': k % 5 == 0, 'c': k + (k - 24) * 1j}.get(a.dtype.kind, k)), path
print(len(paths), *(numpy.load(root / name).tolist() for name in ['fortran', 'strided', 'scalar']))
print(numpy.load(root / 'empty').shape)";
    let types = 13 + usize::from(cfg!(feature = "half"));
    let expected = format!("{types} [[1, 3], [2, 4]] [3, 1] 2.5\n(0, 3)\n");
    assert_eq!(crate::python::run(script, directory.path()), expected);
}
