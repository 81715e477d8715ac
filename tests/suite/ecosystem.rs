//! Other crates' arrays and traits, each under its feature.

/// Views of 3 × 4 values from `0..24`: strides, and where index 0 lies.
#[cfg(any(feature = "faer", feature = "ndarray"))]
const LAYOUTS: [([isize; 2], usize); 5] =
    [([4, 1], 0), ([1, 3], 2), ([-8, 2], 16), ([8, -1], 3), ([-1, -6], 23)];

#[cfg(feature = "ndarray")]
mod with_ndarray {
    use ndarray::{Array2, ArrayD, ArrayView2, ArrayViewD, ArrayViewMut2, s};
    use psiray::prelude::*;

    #[test]
    fn views_share_their_elements() {
        for (strides, first) in super::LAYOUTS {
            let mut values: Vec<isize> = (0..24).collect();
            let at = |i, j| first as isize + i as isize * strides[0] + j as isize * strides[1];
            let view = View::from_strides([3, 4], strides, first, &values).unwrap();
            let theirs = ArrayView2::from(view);
            assert_eq!(theirs, Array2::from_shape_fn((3, 4), |(i, j)| at(i, j)));
            let back = View::<_, shape![3, _]>::try_from(theirs).unwrap();
            assert_eq!((back.as_ptr(), back.strides()), (view.as_ptr(), strides));

            let view = ViewMut::from_strides([3, 4], strides, first, &mut values).unwrap();
            let mut theirs = ArrayViewMut2::from(view);
            theirs[[2, 1]] = -1;
            ViewMut::<_, shape![_, _]>::try_from(theirs).unwrap()[[0, 3]] = -2;
            assert_eq!([values[at(2, 1) as usize], values[at(0, 3) as usize]], [-1, -2]);
        }
    }

    #[test]
    fn odd_shapes_convert() {
        assert_eq!(
            ArrayView2::from(View::from_strides([2, 3], [0, 0], 0, &[5]).unwrap()).sum(),
            30
        );
        let empty = ViewMut::<u8, _>::from_strides([5, 0], [-99, 0], 1000, &mut []).unwrap();
        assert_eq!(ArrayViewMut2::from(empty).dim(), (5, 0));
        assert_eq!(ArrayViewD::from(Array::from_elem([2; 8], 1).view()).sum(), 256);
        assert_eq!(ndarray::ArrayView0::from(Array::from_elem((), 7).view()).into_scalar(), &7);
    }

    #[test]
    fn wrong_shapes_are_refused() {
        let theirs = ArrayD::<u8>::zeros(&[2, 3][..]);
        let error = View::<_, shape![_, 4]>::try_from(theirs.view()).unwrap_err();
        assert_eq!(error.to_string(), "from ndarray: shape [2, 3] is not of the form [_, 4]");
        assert!(Array::<_, shape![_]>::try_from(theirs).is_err());
        let one = ndarray::arr0(0u8);
        assert!(View::<_, shape![_]>::try_from(one.broadcast(usize::MAX / 2).unwrap()).is_err());
    }

    #[test]
    fn owned_arrays_move() {
        let ours = array![[1, 2], [3, 4], [5, 6]];
        let address = ours.as_slice().as_ptr();
        let theirs = Array2::from(ours);
        assert_eq!(theirs, ndarray::array![[1, 2], [3, 4], [5, 6]]);
        let back = |theirs: Array2<i32>| Array::<_, shape![_, _]>::try_from(theirs).unwrap();
        assert_eq!(back(theirs.clone().slice_move(s![1..2, ..])), array![[3, 4]]);
        assert_eq!(back(theirs.clone().slice_move(s![2..2, ..])).dims(), [0, 2]);
        assert_eq!(back(theirs.clone().reversed_axes()), array![[1, 3, 5], [2, 4, 6]]);
        assert_eq!(back(theirs).as_slice().as_ptr(), address);
    }
}

#[cfg(feature = "faer")]
mod with_faer {
    use faer::{ColMut, ColRef, MatMut, MatRef};
    use psiray::prelude::*;

    #[test]
    fn matrices_share_their_elements() {
        for (strides, first) in super::LAYOUTS {
            let mut values: Vec<isize> = (0..24).collect();
            let corner = first as isize + 2 * strides[0] + 3 * strides[1];
            let view = View::from_strides([3, 4], strides, first, &values).unwrap();
            let theirs = MatRef::from(view);
            assert_eq!((theirs.shape(), theirs[(2, 3)]), ((3, 4), corner));
            assert_eq!(
                View::<_, shape![4, 3]>::try_from(theirs.transpose()).unwrap()[[3, 2]],
                corner
            );
            assert!(View::<_, shape![4, _]>::try_from(theirs).is_err());

            let view = ViewMut::from_strides([3, 4], strides, first, &mut values).unwrap();
            let reversed = MatMut::from(view).reverse_rows_mut();
            ViewMut::<_, shape![_, _]>::try_from(reversed).unwrap()[[0, 3]] = -1;
            assert_eq!(values[corner as usize], -1);
        }
    }

    #[test]
    fn vectors_are_columns() {
        let mut ours = array![1, 2, 3];
        ColMut::from(ours.view_mut())[2] = 9;
        let reversed = ColRef::from(ours.view()).reverse_rows();
        assert_eq!(View::<_, shape![3]>::try_from(reversed).unwrap(), array![9, 2, 1]);
        assert_eq!(MatRef::from(ours.view()).shape(), (3, 1));
        assert_eq!(ColRef::from(Array::<f32, _>::zeros([0]).view()).nrows(), 0);
    }
}

#[cfg(feature = "nalgebra")]
mod with_nalgebra {
    use nalgebra::{
        DMatrix, DMatrixView, DMatrixViewMut, DVector, DVectorView, Matrix2x3, SMatrixView,
        Vector2, Vector3,
    };
    use psiray::prelude::*;

    #[test]
    fn matrices_become_views_with_their_constants() {
        let mut theirs = Matrix2x3::new(1, 2, 3, 4, 5, 6);
        ViewMut::<_, shape![2, 3]>::from(&mut theirs)[[1, 0]] = 9;
        let ours: View<_, shape![2, 3]> = (&theirs).into();
        assert_eq!((ours.as_ptr(), ours), (theirs.as_ptr(), array![[1, 2, 3], [9, 5, 6]].view()));
        assert_eq!(View::<_, shape![2]>::from(theirs.column(1)), array![2, 5]);
        let stepped = theirs.view_with_steps((0, 0), (2, 2), (0, 1));
        assert_eq!(View::<_, shape![_, _]>::from(stepped), array![[1, 3], [9, 6]]);
    }

    #[test]
    fn column_major_views_become_matrices() {
        let mut values = [1, 4, 2, 5, 3, 6];
        let view = View::from_column_major((n!(2), n!(3)), &values).unwrap();
        let theirs = SMatrixView::<_, 2, 3>::try_from(view).unwrap();
        assert_eq!(theirs * Vector3::new(1, 10, 100), Vector2::new(321, 654));
        let gapped = ViewMut::from_strides([2, 2], [1, 4], 0, &mut values).unwrap();
        DMatrixViewMut::try_from(gapped).unwrap().fill(0);
        assert_eq!(values, [0, 0, 2, 5, 0, 0]);
        assert_eq!(DVectorView::try_from(View::from(&values[..])).unwrap().sum(), 7);
        for dims in [[0, 3], [3, 0], [1, 3], [3, 1]] {
            let ones = Array::from_elem(dims, 1);
            assert_eq!(
                DMatrixView::try_from(ones.view()).unwrap().iter().sum::<usize>(),
                ones.len()
            );
        }
    }

    #[test]
    fn a_row_major_array_converts_as_its_transpose() {
        let mut ours = array![[1, 2], [3, 4], [5, 6]];
        let theirs = nalgebra::SMatrixViewMut::<_, 2, 3>::try_from(ours.view_mut().t()).unwrap();
        assert_eq!(theirs, Matrix2x3::new(1, 3, 5, 2, 4, 6));
    }

    #[test]
    fn other_strides_are_refused_and_can_be_copied() {
        let values = [0, 1, 2, 3, 4, 5];
        for (strides, first) in [([2, 1], 0), ([-1, 2], 1), ([1, -2], 2), ([0, 1], 0), ([1, 0], 0)]
        {
            let view = View::from_strides([2, 2], strides, first, &values).unwrap();
            let error = DMatrixView::try_from(view).unwrap_err().to_string();
            assert!(error.contains(&format!("shape [2, 2] with strides {strides:?}")), "{error}");
            assert_eq!(View::<_, shape![_, _]>::from(&DMatrix::from(view)), view);
        }
        let gapped = View::from_strides((n!(2), n!(2)), [1, 3], 0, &values).unwrap();
        assert!(SMatrixView::<_, 2, 2>::try_from(gapped).is_err());
        let copied = Matrix2x3::from(array![[1, 2, 3], [4, 5, 6]].view());
        assert_eq!(copied, Matrix2x3::new(1, 2, 3, 4, 5, 6));
    }

    #[test]
    fn owned_vectors_move() {
        let ours = array![1, 2, 3];
        let address = ours.as_slice().as_ptr();
        let back = Array::from(DVector::from(ours));
        assert_eq!((back.as_slice().as_ptr(), back.as_slice()), (address, &[1, 2, 3][..]));
    }
}

#[cfg(feature = "approx")]
#[test]
fn approximate_equality_needs_equal_extents_and_close_elements() {
    use approx::{abs_diff_eq, relative_eq, ulps_eq};
    use psiray::prelude::*;

    let (exact, near) = (array![0.3, 100.0], Array::from(vec![0.1 + 0.2, 100.0]));
    assert!(exact != near && ulps_eq!(exact, near.view()) && relative_eq!(exact.view(), near));
    let far = Inline::from([0.3, 100.1]);
    assert!(
        relative_eq!(exact, far, max_relative = 1e-2) && !abs_diff_eq!(exact, far, epsilon = 1e-2)
    );
    assert!(!ulps_eq!(exact, far) && !abs_diff_eq!(exact, array![0.3]));
    assert!(!abs_diff_eq!(array![[1.0, 1.0]], array![[1.0], [1.0]]));
    assert!(!relative_eq!(array![f64::NAN], array![f64::NAN]));
    assert!(abs_diff_eq!(array![Complex::new(1.0, 1e-20)], array![Complex::new(1.0, 0.0)]));
}

#[cfg(feature = "serde")]
mod with_serde {
    use psiray::prelude::*;
    use serde_json::{from_str, to_string};

    #[test]
    fn every_kind_has_one_form() {
        let text = r#"{"shape":[2,2],"data":[1,3,2,4]}"#;
        let view = View::from_column_major([2, 2], &[1, 2, 3, 4]).unwrap();
        assert_eq!(to_string(&view).unwrap(), text);
        assert_eq!(from_str::<Array<i32, shape![2, _]>>(text).unwrap(), view);
        assert_eq!(from_str::<Inline<i32, shape![2, 2]>>(text).unwrap(), view);
        let scalar = from_str::<Array<Complex<f32>, ()>>(r#"{"data":[[1,2]],"shape":[]}"#);
        assert_eq!(scalar.unwrap()[[]], Complex::new(1.0, 2.0));
    }

    #[test]
    fn shapes_are_checked_against_the_type_and_the_data() {
        for (shape, data, heap_problem, inline_problem) in [
            ("[2]", "[1,2]", "rank 2", "rank 2"),
            ("[1,2,1]", "[1,2]", "rank 2", "rank 2"),
            ("[2,1]", "[1,2]", "shape [2, 1] is not of the form [_, 2]", "form [1, 2]"),
            ("[1,2]", "[1]", "2 elements, but 1", "length 1, expected 2"),
            ("[1,2]", "[1,2,3,4]", "2 elements, but 4", "length 4, expected 2"),
            ("[1,2]", "[1,-2]", "expected u8", "expected u8"),
            ("[100000000,2]", "[]", "but 0 were given", "form [1, 2]"),
            ("[9223372036854775809,2]", "[1,2]", "too large", "form [1, 2]"),
        ] {
            let text = format!(r#"{{"shape":{shape},"data":{data}}}"#);
            let error = from_str::<Array<u8, shape![_, 2]>>(&text).unwrap_err().to_string();
            assert!(error.contains(heap_problem), "{error}");
            let error = from_str::<Inline<u8, shape![1, 2]>>(&text).unwrap_err().to_string();
            assert!(error.contains(inline_problem), "{error}");
        }
    }
}

#[cfg(feature = "rand")]
#[test]
fn random_arrays_draw_in_row_major_order() {
    use psiray::prelude::*;
    use rand::{RngExt, SeedableRng, distr::StandardUniform, rngs::SmallRng};

    let rng = || SmallRng::seed_from_u64(7);
    let expected: Vec<f32> = rng().random_iter().take(6).collect();
    assert_eq!(Array::<f32, _>::random([2, 3], StandardUniform, &mut rng()).as_slice(), expected);
    assert_eq!(
        Inline::<f32, shape![3, 2]>::random(StandardUniform, &mut rng()).as_slice(),
        expected
    );
}

#[cfg(feature = "quickcheck")]
mod with_quickcheck {
    use psiray::prelude::*;
    use quickcheck::{Arbitrary, Gen};

    fn smallest<A: Arbitrary>(mut case: A, fails: impl Fn(&A) -> bool) -> A {
        while let Some(smaller) = case.shrink().find(&fails) {
            case = smaller;
        }
        case
    }

    #[test]
    fn extents_vary_within_the_size() {
        let mut g = Gen::from_size_and_seed(50, 1);
        let mut draw = || Array::<u8, shape![_, 2, _]>::arbitrary(&mut g).dims();
        let shapes: Vec<_> = (0..500).map(|_| draw()).collect();
        assert!(shapes.iter().all(|&[a, b, c]| a * c <= 50 && b == 2));
        for axis in [0, 2] {
            for range in [0..1, 1..2, 20..51] {
                assert!(shapes.iter().any(|dims| range.contains(&dims[axis])));
            }
        }
        assert!(shapes.iter().filter(|&&[a, _, c]| a > 1 && c > 1).count() > 200);
    }

    #[test]
    fn failures_shrink_to_the_least() {
        let case =
            Array::from_fn((7, n!(2), 5), |[i, j, k]| if [i, j, k] == [4, 1, 3] { 90 } else { 3 });
        assert_eq!(smallest(case, |a| a.iter().any(|&x: &u8| x >= 10)), array![[[0], [10]]]);
        assert_eq!(smallest(Inline::from([5u8, 90]), |a| a[[1]] >= 10), array![0, 10]);
    }
}
