//! A shop whose prices are set by a script: `cargo run --example embed`.

use std::thread;
use std::time::Duration;

use dino::{Capture, Engine, Error, Options};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Order<'a> {
    item: &'a str,
    count: u32,
}

#[derive(Deserialize)]
struct Quote {
    cents: u64,
    note: Option<String>,
}

const RULES: &str = r#"
    class quote (cents, note = nil) {}

    fun price (order) {
      val cents = unit_price (order["item"]) * order["count"];
      putln ("pricing ", order["item"]);
      order["count"] < bulk ? quote (cents) : quote (cents * 9 / 10, "a tenth off");
    }
"#;

fn main() -> Result<(), Error> {
    let mut options = Options::default();
    options.memory_limit = Some(64 << 20);
    let log = Capture::default();
    let mut engine = Engine::with_output(&options, log.clone(), std::io::stderr());

    engine.set("bulk", 10)?;
    engine.register("unit_price", |(item,): (String,)| match item.as_str() {
        "tea" => Ok(350),
        _ => Err(format!("we sell no {item}")),
    })?;
    engine.eval::<()>(RULES)?;

    let price = engine.function("price")?;
    for order in [Order { item: "tea", count: 2 }, Order { item: "tea", count: 12 }, Order { item: "gin", count: 1 }] {
        match engine.call_function::<Quote>(&price, (&order,)) {
            Ok(Quote { cents, note }) => {
                println!("{} {}: {cents} {}", order.count, order.item, note.unwrap_or_default())
            }
            Err(error) => println!("{error}"),
        }
    }
    print!("The script wrote:\n{}", log.take());

    let interrupter = engine.interrupter();
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_millis(100));
            interrupter.interrupt();
        }
    });
    assert_eq!(engine.eval::<()>("for (;;);"), Err(Error::Interrupted));
    Ok(())
}
