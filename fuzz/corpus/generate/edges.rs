//! For one number type, every operation on every pair of its edge values.

use crate::operations::{self, fill};
use crate::program::{self, COLUMNS};
use crate::types::{HALVES, Number, SIGNED, bits, edges};

pub fn program(number: Number) -> String {
    let mut body = format!(
        "let edges = [{}];\nlet operands = [edges[global_idx().x / 16 % 16], edges[global_idx().x % 16]];\n",
        edges(number).join(", ")
    );
    let own = operations::all().into_iter().filter(|operation| operation.on == number);
    for (at, operation) in own.enumerate() {
        let mut turns = ["operands[0]", "operands[1]"].into_iter().cycle();
        let value = fill(&operation.template, |hole| {
            let operand = turns.next().unwrap_or_default();
            match hole {
                _ if hole == number => operand.to_owned(),
                "D" if SIGNED.contains(&number) => format!("match {operand} {{ 0 | -1 => -2, other => other }}"),
                "D" => format!("{operand}.max(1)"),
                "bool" => format!("({operand} > 2)"),
                _ if HALVES.contains(&number) => format!("(({operand}.to_f32() * 1.001) as {hole})"),
                _ => format!("({operand} as {hole})"),
            }
        });
        let column = at % COLUMNS;
        body += &format!("seen[{column}] = mix(seen[{column}], {});\n", bits(&operation.result, &value));
    }
    program::assemble("", &body)
}
