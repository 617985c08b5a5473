//! Pins the compile errors. After a deliberate change, `TRYBUILD=overwrite cargo test --test ui` rewrites them.

#[test]
fn errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
