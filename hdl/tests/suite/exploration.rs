//! The search for schedules, against building every one.

use psiray::prelude::*;
use psiray_hdl::{Area, Axis, Design, Device, Estimate, Overlap, Schedule, Stream, synthesise};

use crate::{circuits::matrix, designs};

fn budget(dsps: usize, luts: usize) -> Device {
    Device { name: "the budget", capacity: Area { dsps, luts, ..Device::ZYNQ_7020.capacity } }
}

fn product([rows, depth, columns]: [usize; 3]) -> Design {
    let (a, b) = (matrix::<i16>(rows, depth, 1), matrix::<i16>(depth, columns, 2));
    let design = Design::new("product").input("a", &a).input("b", &b);
    design.output("c", a.inner(&b)).interface(Stream::bits(64))
}

/// Whether `a` is within these factors of `b` in cycles and in each resource.
fn rivals(a: Estimate, b: Estimate, cycles: f64, area: f64) -> bool {
    let amounts = |it: Estimate| [it.area.luts as f64, it.area.dsps as f64, it.area.block_rams];
    a.cycles as f64 <= b.cycles as f64 * cycles
        && amounts(a).into_iter().zip(amounts(b)).all(|(a, b)| a <= b * area)
}

#[test]
fn the_search_finds_what_building_every_schedule_finds() {
    let (design, mut all) = (product([6, 4, 4]), Vec::new());
    for (rows, depth, columns) in (0..96).map(|n| (1 + n / 16, 1 + n / 4 % 4, 1 + n % 4)) {
        let lanes = Schedule::new().lanes(Axis::Result(0), rows).lanes(Axis::Sum(0), depth);
        let lanes = lanes.lanes(Axis::Result(1), columns);
        let schedules = [
            lanes.clone().overlap(Overlap::Sequential),
            lanes.clone().overlap(Overlap::DoubleBuffered).tile(Axis::Result(0), rows),
            lanes.clone().tile(Axis::Result(1), 2 * columns),
            lanes,
        ];
        for schedule in schedules.into_iter().filter(|_| rows * depth * columns <= 4) {
            all.push((
                design.clone().schedule(schedule.clone()).build().unwrap().estimate(),
                schedule,
            ));
        }
    }

    let exploration = design.explore(budget(4, 50_000)).unwrap();
    assert!(exploration.built < all.len() / 2, "{exploration}");
    for (estimate, schedule) in &all {
        let is_matched =
            exploration.front.iter().any(|it| rivals(it.estimate, *estimate, 1.02, 1.2));
        assert!(is_matched, "{schedule} takes {estimate}, against {exploration}");
    }
    for point in &exploration.front {
        let rivals =
            exploration.front.iter().filter(|it| rivals(it.estimate, point.estimate, 1.0, 1.0));
        assert_eq!(rivals.count(), 1, "{exploration}");
        let circuit = design.clone().schedule(point.schedule.clone()).build().unwrap();
        assert_eq!(circuit.estimate(), point.estimate);
    }

    let least_luts = all.iter().map(|(estimate, _)| estimate.area.luts).min().unwrap();
    for (dsps, luts) in [(1, 50_000), (3, 50_000), (4, 50_000), (4, least_luts * 3 / 2)] {
        let fits = |it: &Estimate| it.area.dsps <= dsps && it.area.luts * 11 / 10 <= luts;
        let fastest = all.iter().map(|it| it.0).filter(fits).min_by_key(|it| it.cycles).unwrap();
        let found = design.fit(budget(dsps, luts)).unwrap().estimate();
        assert!(fits(&found) && found.cycles <= fastest.cycles, "{found}, against {fastest}");
    }
}

#[test]
fn a_design_too_big_is_refused_by_its_resource() {
    let refusal = |design: Design, device| design.fit(device).unwrap_err().to_string();
    let message = refusal(product([2, 2, 2]), budget(0, 50_000));
    assert!(
        message.starts_with("the design is too big for the budget: it needs 1 DSPs of 0 ("),
        "{message}"
    );
    let message = refusal(product([2, 2, 2]), budget(1, 20));
    assert!(message.contains("LUTs of 20") && !message.contains("DSPs of"), "{message}");
    // All of `b` is held, which is 4 Mibit.
    let one_dsp = Device {
        capacity: Area { dsps: 1, ..Device::ARTIX_7_35T.capacity },
        ..Device::ARTIX_7_35T
    };
    let message = refusal(product([2, 512, 512]), one_dsp);
    assert!(message.contains("Artix-7 35T") && message.contains("block RAMs of 50"), "{message}");
}

#[test]
fn every_nest_of_a_chain_gets_lanes() {
    let [a, b, c] = [1, 2, 3].map(|seed| matrix::<i16>(8, 8, seed));
    let design = Design::new("chain").input("b", &b).input("c", &c).input("a", &a);
    let design =
        design.output("d", a.inner(&b).cast::<i16>().inner(&c)).interface(Stream::bits(64));
    let circuit = design.fit(budget(4, 50_000)).unwrap();
    // A nest with one lane would take 512 cycles.
    assert!(circuit.estimate().cycles < 400, "{}: {}", circuit.schedule, circuit.estimate());
    assert_eq!(circuit.estimate().area.dsps, 4);
}

#[test]
fn operators_are_shared_where_that_makes_a_design_fit() {
    let [a, b, c, d] = [1, 2, 3, 4].map(|seed| matrix::<i16>(1, 8, seed));
    let design = Design::new("halves").input("a", &a).input("b", &b).input("c", &c).input("d", &d);
    let design = design.output("y", (&a * &b).cat(&c * &d));
    let one_lane = Schedule::new().lanes(Axis::Result(1), 1);
    let dsps = |schedule| design.clone().schedule(schedule).build().unwrap().estimate().area.dsps;
    assert_eq!([dsps(one_lane.clone()), dsps(one_lane.clone().unshared())], [1, 2]);
    let circuit = design.schedule(one_lane.unshared()).fit(budget(1, 50_000)).unwrap();
    assert_eq!(circuit.estimate().area.dsps, 1);
}

#[test]
fn the_table_and_the_plot_show_each_point() {
    let exploration = product([2, 4, 2]).explore(budget(2, 50_000)).unwrap();
    let (table, plot) = (exploration.to_string(), exploration.plot());
    assert_eq!(table.lines().count(), 2 + exploration.front.len());
    for (row, point) in table.lines().skip(2).zip(&exploration.front) {
        assert!(row.trim_start().starts_with(&format!("{} ", point.estimate.cycles)));
        assert!(row.ends_with(&point.schedule.to_string()));
    }
    assert_eq!(plot.matches("width='6.0'").count(), 3 * exploration.front.len());
    assert!(plot.contains(">DSPs, of 2<") && !plot.contains("NaN"));

    let k = Axis::Sum(0);
    let schedule = Schedule::new().nest("c").lanes(k, 2).tile(k, 8).overlap(Overlap::Sequential);
    assert_eq!(
        schedule.to_string(),
        r#"nest("c").lanes(Sum(0), 2).tile(Sum(0), 8).overlap(Sequential)"#
    );
}

#[test]
#[ignore = "takes minutes"]
fn the_fastest_product_for_a_zynq_fits_it_and_is_right() {
    let design = designs::product(128);
    let circuit = design.fit(Device::ZYNQ_7020).unwrap();
    let area = synthesise(&circuit.top.module, "").unwrap().0;
    println!("{}: {}; synthesised: {area}", circuit.schedule, circuit.estimate());
    Device::ZYNQ_7020.holds(area).unwrap();
    let outcome = circuit.simulate(&circuit.samples).unwrap();
    println!("simulated: {} cycles", outcome.cycles);
    assert_eq!(outcome.outputs, circuit.expected(&circuit.samples).unwrap());
    assert!(outcome.cycles < 28_000);
}
