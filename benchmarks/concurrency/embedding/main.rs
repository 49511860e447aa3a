//! The time of one call from Rust, into Dino and through `mlua` into Lua 5.4.

use std::time::Instant;

const CALLS: i64 = 2_000_000;

fn nanoseconds(mut add: impl FnMut(i64, i64) -> i64) -> f64 {
    let start = Instant::now();
    assert_eq!((0..CALLS).fold(0, &mut add), CALLS * (CALLS - 1) / 2);
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}

fn main() {
    let mut engine = dino::Engine::new(&dino::Options::default());
    engine.eval::<()>("fun add (a, b) { a + b; }").unwrap();
    let ours = engine.function("add").unwrap();
    let lua = mlua::Lua::new();
    let theirs: mlua::Function = lua.load("function (a, b) return a + b end").eval().unwrap();

    let (mut own, mut peer) = ([0.0; 5], [0.0; 5]);
    for round in 0..5 {
        own[round] = nanoseconds(|a, b| engine.call_function(&ours, (a, b)).unwrap());
        peer[round] = nanoseconds(|a, b| theirs.call((a, b)).unwrap());
    }
    own.sort_by(f64::total_cmp);
    peer.sort_by(f64::total_cmp);
    println!("call: {:.2} ({:.0} ns against {:.0} ns)", own[2] / peer[2], own[2], peer[2]);
}
