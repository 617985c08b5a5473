//! Each faulty kernel of the manual gets the tag of its section, which a doctest cannot tell.

use warpproof_compiler::{check::check, front::translate_file};

fn errors(code: &str) -> Vec<String> {
    match translate_file(&code.replace("# use", "use")) {
        Err(errors) => errors.into_iter().map(|error| error.to_string()).collect(),
        Ok(instances) => {
            check(&instances[0].kernel, 227 << 10).err().into_iter().flatten().map(|error| error.to_string()).collect()
        }
    }
}

#[test]
fn each_section_shows_its_own_tag() {
    let sections: Vec<&str> = include_str!("../../docs/checks.md").split("\n## ").skip(1).collect();
    assert_eq!(sections.len(), 11);
    for section in sections {
        let tag = format!("[{}]", section.lines().next().unwrap());
        let errors = errors(section.split("```rust,compile_fail").nth(1).unwrap().split("```").next().unwrap());
        assert!(!errors.is_empty() && errors.iter().all(|error| error.starts_with(&tag)), "{tag}: {errors:#?}");
    }
}
