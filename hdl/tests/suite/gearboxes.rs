//! Every way of cutting arrays into beats, words and chunks. No schedule asks for all of them, so
//! the core here is made by hand: it adds to each byte its place in its chunk.

use psiray::element::Element;
use psiray_hdl::{
    Data, Interface, Length, Parameter, RamPorts, Signature, Simulation, Simulator, Stream, Top,
    internals::{Builder, Chunks, Core, bits_for},
};

/// An array of bytes, and its chunks.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub dims: [usize; 2],
    pub follows_length: bool,
    pub chunks: Chunks,
}

impl Cut {
    pub fn flat(bytes: usize, lanes: usize) -> Self {
        Self { dims: [bytes, 1], follows_length: false, chunks: Chunks { lanes, ragged_row: None } }
    }

    /// Up to `most` arrays. If there is a run-time length, the first has it.
    pub fn several(rng: &mut fastrand::Rng, most: usize, greatest: Option<usize>) -> Vec<Self> {
        let mut cuts: Vec<_> =
            (0..rng.usize(1..=most)).map(|_| Self::random(rng, greatest)).collect();
        if let Some(greatest) = greatest {
            (cuts[0].follows_length, cuts[0].dims[0]) = (true, greatest);
        }
        cuts
    }

    fn random(rng: &mut fastrand::Rng, greatest: Option<usize>) -> Self {
        let follows_length = greatest.is_some() && rng.u8(..4) > 0;
        let rows =
            greatest.filter(|_| follows_length).map_or(rng.usize(1..6), |n| n + rng.usize(..2));
        let (dims, lanes) = ([rows, rng.usize(1..12)], rng.usize(1..10));
        let row = [Some(dims[1]), Some(rng.usize(1..12)), None][rng.usize(..3)];
        let chunks = Chunks { lanes, ragged_row: row.filter(|row| row % lanes != 0) };
        Self { dims, follows_length, chunks }
    }

    fn marked(self, data: &Data) -> Data {
        let Chunks { lanes, ragged_row } = self.chunks;
        let place = |position| (position % ragged_row.unwrap_or(usize::MAX) % lanes) as u8;
        let bytes = data.bytes.iter().enumerate().map(|(n, byte)| byte.wrapping_add(place(n)));
        Data { bytes: bytes.collect(), ..data.clone() }
    }
}

/// A core that gives output `yN` for input `xN`, with no register between them.
pub fn marker(cuts: &[Cut], greatest: Option<usize>, in_step: bool) -> Core {
    let m = Builder::new("marker", "Adds to each byte its place in its chunk.");
    let _ = greatest.map(|greatest| m.input("length", bits_for(greatest + 1)));
    for (n, cut) in cuts.iter().enumerate() {
        let bytes = m.input(&format!("in{n}_data"), 8 * cut.chunks.lanes as u32).split(8);
        m.output(
            &format!("out{n}_data"),
            m.join(bytes.iter().zip(0..).map(|(&a, b): (_, u32)| a + b)),
        );
        m.output(&format!("out{n}_valid"), m.input(&format!("in{n}_valid"), 1));
        m.output(&format!("in{n}_ready"), m.input(&format!("out{n}_ready"), 1));
    }
    let arrays = |stem: &str| {
        let array = |(n, cut): (usize, &Cut)| Parameter {
            name: format!("{stem}{n}"),
            element: u8::TYPE,
            dims: cut.dims.into(),
            beyond_length: greatest
                .filter(|_| cut.follows_length)
                .map(|n| (cut.dims[0] - n) as isize),
        };
        cuts.iter().enumerate().map(array).collect()
    };
    let length = greatest.map(|greatest| Length { name: "n".into(), least: 1, greatest });
    let chunks: Vec<_> = cuts.iter().map(|cut| cut.chunks).collect();
    Core {
        latencies: Vec::new(),
        module: m.finish(),
        signature: Signature {
            name: "marked".into(),
            inputs: arrays("x"),
            outputs: arrays("y"),
            length,
        },
        inputs: chunks.clone(),
        outputs: chunks,
        in_step: vec![in_step; cuts.len()],
        cycle_limit: cuts.iter().map(|cut| (cut.dims[0] * cut.dims[1]) as u64).sum(),
    }
}

/// Runs jobs of random bytes at these lengths, checks them, and returns the cycles to each one's end.
pub fn check(top: &Top, cuts: &[Cut], lengths: &[usize], stall_seed: Option<u32>) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |input: &Parameter, length| {
        let bytes = (0..input.bytes_at(length)).map(|_| rng.u8(..)).collect();
        Data { element: input.element, dims: input.dims_at(length), bytes }
    };
    let job = |&length: &usize| top.signature.inputs.iter().map(|x| random(x, length)).collect();
    let jobs: Vec<Vec<_>> = lengths.iter().map(job).collect();
    let case = format!("{cuts:?} at {lengths:?} on {:?} {:?}", top.streams, top.rams);
    let outcomes = Simulation::new(top, Simulator::Icarus).unwrap().run_jobs(&jobs, stall_seed);
    let outcomes = outcomes.unwrap_or_else(|error| panic!("{error}: {case}"));
    for (inputs, outcome) in jobs.iter().zip(&outcomes) {
        let expected: Vec<_> = cuts.iter().zip(inputs).map(|(cut, x)| cut.marked(x)).collect();
        assert_eq!(outcome.outputs, expected, "{case}");
    }
    outcomes.iter().map(|outcome| outcome.cycles).collect()
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn any_words_become_any_chunks_and_back() {
    for seed in 0..90 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let greatest = rng.bool().then(|| rng.usize(2..9));
        let cuts = Cut::several(&mut rng, 3, greatest);
        let stream = Stream::bits(8 * rng.u32(1..10));
        let interface: Interface = match seed % 3 {
            0 => RamPorts::elements_per_word(rng.usize(1..10)).into(),
            1 if cuts.len() > 1 && !cuts[1].follows_length => stream.in_registers("x1").into(),
            _ => stream.into(),
        };
        let top = interface.wrap(&marker(&cuts, greatest, rng.bool())).unwrap();
        let lengths = [0; 3].map(|_| greatest.map_or(0, |greatest| rng.usize(1..=greatest)));
        let lengths = [lengths[0], lengths[0], lengths[1], lengths[2]];
        check(&top, &cuts, &lengths, (seed % 4 > 0).then_some(seed as u32));
        let through = top.module.combinational_paths();
        assert!(top.streams.is_empty() || through.is_empty(), "{through:?}");
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_narrower_side_moves_on_every_cycle_of_back_to_back_jobs() {
    let ragged = |lanes| Cut {
        dims: [12, 5],
        follows_length: false,
        chunks: Chunks { lanes, ragged_row: Some(5) },
    };
    let flat = [(4, 4, 4), (4, 4, 10), (2, 8, 48), (8, 2, 48), (3, 4, 48), (6, 4, 48), (8, 3, 20)];
    let flat = flat.map(|(beat, lanes, bytes): (u32, usize, usize)| {
        // A last piece that is part full takes as long as a full one.
        let (narrow, wide) = (lanes.min(beat as usize), lanes.max(beat as usize));
        (beat, Cut::flat(bytes, lanes), bytes.next_multiple_of(wide).div_ceil(narrow))
    });
    for (beat, cut, cycles) in flat.into_iter().chain([(4, ragged(4), 24), (2, ragged(3), 30)]) {
        let top =
            Interface::from(Stream::bits(8 * beat)).wrap(&marker(&[cut], None, false)).unwrap();
        let ends = check(&top, &[cut], &[0; 21], None);
        assert_eq!(ends[20] - ends[10], 10 * cycles as u64, "{cut:?} on {beat} bytes");
    }
}
