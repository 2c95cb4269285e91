// Code for tests/cli/test_symbols.py to look at.
mod shapes {
    pub struct Square(pub u32);

    impl Square {
        #[inline(always)]
        pub fn mark(&self, sink: &mut u32) {
            unsafe { std::ptr::write_volatile(sink, self.0.wrapping_mul(31)) }
        }
    }

    #[inline(never)]
    pub fn draw(count: u32, sink: &mut u32) {
        for side in 0..count {
            Square(side).mark(sink);
        }
    }
}

fn main() {
    let mut sink = 0;
    shapes::draw(std::process::id(), &mut sink);
    let apart: fn(&shapes::Square, &mut u32) = shapes::Square::mark;
    unsafe { std::ptr::read_volatile(&apart)(&shapes::Square(2), &mut sink) }
}
