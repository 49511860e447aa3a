//! Times, zones and units, as Dino values spell them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, Unit};

use crate::prelude::Class;
use crate::runtime::builtin::{Parameter, Strict};
use crate::runtime::{Mutator, Result, Text, Value, View};
use crate::stdlib::options::{OrNil, given};

impl<'gc> Parameter<'gc> for Timestamp {
    const WANTED: &'static str = "a time in seconds, such as `time.parse` gives";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let time = match value.view() {
            View::Int(seconds) => Self::from_second(seconds).ok(),
            View::Float(seconds) => {
                Self::from_microsecond((seconds * 1e6).round() as i64).ok().filter(|_| seconds.is_finite())
            }
            _ => return Ok(None),
        };
        time.map(Some).ok_or_else(|| vm.refuse(Class::Erange, "no date belongs to", value))
    }
}

/// An int, unless it has a fraction of a second.
pub fn seconds<'gc>(time: Timestamp) -> Value<'gc> {
    if time.subsec_nanosecond() == 0 {
        Value::int(time.as_second())
    } else {
        Value::float(time.as_duration().as_secs_f64())
    }
}

/// The zones that were asked for last, with what named them.
#[derive(Default)]
struct Recent {
    named: Option<(String, TimeZone)>,
    local: Option<(Option<OsString>, TimeZone)>,
}

/// `+HH`, `+HHMM` or `+HH:MM`.
fn fixed_zone(name: &str) -> Option<TimeZone> {
    let digits = name.strip_prefix(['+', '-'])?;
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { "00" } else { minutes.strip_prefix(':').unwrap_or(minutes) };
    let number = |pair: &str| {
        pair.parse::<i32>().ok().filter(|_| pair.len() == 2 && pair.bytes().all(|digit| digit.is_ascii_digit()))
    };
    let size = number(hours)? * 3600 + number(minutes).filter(|&minutes| minutes < 60)? * 60;
    Offset::from_seconds(if name.starts_with('-') { -size } else { size }).ok().map(TimeZone::fixed)
}

impl<'gc> Parameter<'gc> for TimeZone {
    const WANTED: &'static str = "the name of a time zone";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let Some(Strict::<Text>(name)) = Parameter::convert(vm, value)? else { return Ok(None) };
        let name = name.utf8();
        if let Some((_, zone)) = vm.state::<Recent>().named.as_ref().filter(|recent| recent.0 == name) {
            return Ok(Some(zone.clone()));
        }
        let zone = if name == "UTC" { Some(Self::UTC) } else { fixed_zone(&name).or_else(|| Self::get(&name).ok()) };
        let zone = zone.filter(|zone| !zone.is_unknown()).ok_or_else(|| {
            let fault = match jiff::tz::db().is_definitively_empty() {
                true => "this system lacks the package tzdata, and so the time zone named by",
                false => "zones are named like \"Europe/Paris\", \"UTC\" or \"+02:00\", and none by",
            };
            vm.refuse(Class::Parvalue, fault, value)
        })?;
        vm.state::<Recent>().named = Some((name.into_owned(), zone.clone()));
        Ok(Some(zone))
    }
}

pub type Zone = Option<OrNil<TimeZone>>;

pub fn or_local(vm: &mut Mutator, zone: Zone) -> Result<TimeZone> {
    if let Some(zone) = given(zone) {
        return Ok(zone);
    }
    let variable = std::env::var_os("TZ");
    if let Some((_, zone)) = vm.state::<Recent>().local.as_ref().filter(|recent| recent.0 == variable) {
        return Ok(zone.clone());
    }
    let zone = match (TimeZone::try_system_with_tz_env(variable.as_ref().map(|name| name.as_bytes())), &variable) {
        (Ok(zone), _) => zone,
        (Err(_), Some(name)) if name != "UTC" => {
            return Err(vm.raise(Class::Parvalue, format_args!("the variable TZ names no time zone: it is {name:?}")));
        }
        (Err(_), _) => TimeZone::UTC,
    };
    vm.state::<Recent>().local = Some((variable, zone.clone()));
    Ok(zone)
}

impl<'gc> Parameter<'gc> for Unit {
    const WANTED: &'static str = "the name of a unit of time";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let Some(Strict::<Text>(name)) = Parameter::convert(vm, value)? else { return Ok(None) };
        let name = name.utf8();
        Ok(Some(match name.strip_suffix('s').unwrap_or(&name) {
            "second" => Self::Second,
            "minute" => Self::Minute,
            "hour" => Self::Hour,
            "day" => Self::Day,
            "week" => Self::Week,
            "month" => Self::Month,
            "year" => Self::Year,
            _ => {
                return Err(vm.refuse(
                    Class::Parvalue,
                    "the units are second, minute, hour, day, week, month and year, and not",
                    value,
                ));
            }
        }))
    }
}
