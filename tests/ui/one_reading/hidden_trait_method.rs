use warpproof::prelude::*;

#[gpu_device]
mod shapes {
    pub struct Square(pub f32);

    pub trait Area {
        fn area(&self) -> f32;
    }

    impl Area for Square {
        fn area(&self) -> f32 {
            self.0 * self.0
        }
    }
}

// rustc would call this one, which the macro cannot see.
impl shapes::Square {
    fn area(&self) -> f32 {
        0.0
    }
}

#[gpu_kernel(block = 32)]
fn areas(x: &mut [f32]) {
    let i = global_idx().x;
    x[i] = shapes::Square(x[i]).area();
}

fn main() {}
