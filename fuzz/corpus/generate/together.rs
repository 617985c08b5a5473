//! Random statements that a warp or a block runs together.

use crate::expressions::USIZE;
use crate::program::Generator;
use crate::types::{NUMBERS, Ty};

impl Generator {
    pub fn together(&mut self, depth: usize) -> String {
        let block = self.scope.whole_block;
        let (ty, value) = match self.rng.usize(..10) {
            0 | 1 if depth > 0 => return self.nested(|this| this.uniform_loop(depth - 1)),
            2 if depth > 0 => return self.nested(|this| this.uniform_branch(depth - 1)),
            3 | 4 if block => return self.through_shared(),
            5 if block => {
                let (call, ty) = self.pick(&[("or", Ty::Bool), ("and", Ty::Bool), ("count", USIZE)]);
                (ty, format!("sync_threads_{call}({})", self.value(&Ty::Bool, 1)))
            }
            6 => {
                let calls =
                    ["ballot", "tile::<8>().ballot", "warp_any", "warp_all", "tile::<2>().any", "tile::<4>().all"];
                let call = self.pick(&calls);
                let ty = if call.ends_with("ballot") { Ty::Number("u32") } else { Ty::Bool };
                (ty, format!("{call}({})", self.value(&Ty::Bool, 1)))
            }
            _ => {
                let (group, mode) =
                    (self.pick(&["", "", "tile::<4>().", "tile::<16>()."]), self.pick(&["", "_up", "_down", "_xor"]));
                let (ty, cut) = (self.ty(1), self.pick(&["", " % 4", " % 40"]));
                let call = format!("{group}shuffle{mode}({}, {}{cut})", self.value(&ty, 1), self.value(&USIZE, 1));
                (ty, call)
            }
        };
        self.result(&ty, &value)
    }

    fn result(&mut self, ty: &Ty, value: &str) -> String {
        let name = self.declare(ty, true, false);
        format!("let mut {name} = {value};\n{}", self.observe(ty, &name))
    }

    fn uniform(&mut self, ty: &Ty) -> String {
        self.nested(|this| {
            this.scope.uniform = true;
            this.value(ty, 1)
        })
    }

    fn uniform_loop(&mut self, depth: usize) -> String {
        let trips = self.uniform(&USIZE);
        let counter = self.declare(&USIZE, false, true);
        let (first, test) = (self.statements(2, depth), self.uniform(&Ty::Bool));
        let (jump, rest) = (self.pick(&["break", "continue"]), self.together(depth));
        format!("for {counter} in 0..{trips} % 3 + 2 {{\n{first}if {test} {{ {jump}; }}\n{rest}}}\n")
    }

    fn uniform_branch(&mut self, depth: usize) -> String {
        let by_warp = self.rng.bool();
        let test = if by_warp { "warp_idx() == 1".into() } else { self.uniform(&Ty::Bool) };
        self.scope.whole_block &= !by_warp;
        format!("if {test} {}else {}", self.block(depth), self.block(depth))
    }

    fn through_shared(&mut self) -> String {
        let (name, ty) = (self.name("s"), Ty::Number(self.number(&NUMBERS)));
        let own =
            self.pick(&["thread_idx().x", "63 - thread_idx().x", "thread_idx().x ^ 5", "(thread_idx().x + 9) % 64"]);
        let (value, index) = (self.value(&ty, 2), self.value(&USIZE, 1));
        let read = self.result(&ty, &format!("{name}[{index} % 64]"));
        format!(
            "#[shared] let mut {name}: [{ty}; 64]; // in each block\n{name}[{own}] = {value};\nsync_threads();\n{read}sync_threads();\n"
        )
    }
}
