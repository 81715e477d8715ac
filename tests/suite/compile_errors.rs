//! Programs that must not compile, and what the compiler says. `TRYBUILD=overwrite` records new text.

#[test]
#[ignore = "runs the compiler"]
fn messages_are_as_recorded() {
    trybuild::TestCases::new().compile_fail("tests/compile_errors/*.rs");
}
