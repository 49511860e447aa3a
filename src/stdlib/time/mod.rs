//! The space `time`. A time is a number of seconds since the start of 1970 in UTC; a zone only matters to its date.

mod parameters;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::{self, BrokenDownTime, Config, PosixCustom};
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::TimeZone;
use jiff::{Error, Span, Timestamp, Unit, ZonedDateTime};
use parameters::{Zone, or_local, seconds};

use super::options::{OrNil, given, record};
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::print::brief;
use crate::runtime::{Mutator, Result, Table, Text, Value, Vector};

/// What a text says.
enum Reading {
    Exact(Timestamp),
    /// It has neither an offset nor a zone.
    Local(DateTime),
}

fn read_iso(text: &str) -> std::result::Result<Reading, Error> {
    let pieces = Pieces::parse(text)?;
    let clock = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Ok(match (pieces.time_zone_annotation(), pieces.to_numeric_offset()) {
        (Some(_), _) => Reading::Exact(DateTimeParser::new().parse_zoned_datetime(text)?.timestamp()),
        (None, Some(offset)) => Reading::Exact(offset.to_timestamp(clock)?),
        (None, None) => Reading::Local(clock),
    })
}

fn read_formatted(format: &str, text: &str) -> std::result::Result<Reading, Error> {
    let mut fields = strtime::parse(format, text)?;
    if let Some(time) = fields.timestamp() {
        return Ok(Reading::Exact(time));
    }
    if fields.year().is_some() && fields.day().is_none() && fields.day_of_year().is_none() && fields.weekday().is_none()
    {
        fields.set_month(fields.month().or(Some(1)))?;
        fields.set_day(Some(1))?;
    }
    Ok(match (fields.iana_time_zone(), fields.offset()) {
        (Some(_), _) => Reading::Exact(fields.to_zoned_datetime()?.timestamp()),
        (None, Some(offset)) => Reading::Exact(offset.to_timestamp(fields.to_datetime()?)?),
        (None, None) => Reading::Local(fields.to_datetime()?),
    })
}

fn in_zone(vm: &mut Mutator, time: Timestamp, zone: Zone) -> Result<ZonedDateTime> {
    Ok(ZonedDateTime::new(time, or_local(vm, zone)?))
}

fn in_range<T>(vm: &mut Mutator, result: std::result::Result<T, Error>) -> Result<T> {
    result.map_err(|error| vm.raise(Class::Erange, format_args!("there is no such time: {error}")))
}

fn span_of(count: i64, unit: Unit) -> std::result::Result<Span, Error> {
    match unit {
        Unit::Year => Span::new().try_years(count),
        Unit::Month => Span::new().try_months(count),
        Unit::Week => Span::new().try_weeks(count),
        Unit::Day => Span::new().try_days(count),
        Unit::Hour => Span::new().try_hours(count),
        Unit::Minute => Span::new().try_minutes(count),
        _ => Span::new().try_seconds(count),
    }
}

fn count_in(span: Span, unit: Unit) -> i64 {
    match unit {
        Unit::Year => span.get_years().into(),
        Unit::Month => span.get_months().into(),
        Unit::Week => span.get_weeks().into(),
        Unit::Day => span.get_days().into(),
        Unit::Hour => span.get_hours().into(),
        Unit::Minute => span.get_minutes(),
        _ => span.get_seconds(),
    }
}

fn start(time: Timestamp, unit: Unit, zone: TimeZone) -> std::result::Result<Timestamp, Error> {
    let clock = zone.to_datetime(time);
    let (date, minute, second) = (clock.date(), i64::from(clock.minute()), i64::from(clock.second()));
    let whole = time.as_second() - i64::from(time.subsec_nanosecond() < 0);
    let first_day = match unit {
        Unit::Year => date.first_of_year(),
        Unit::Month => date.first_of_month(),
        Unit::Week => date.checked_sub(span_of(date.weekday().to_monday_zero_offset().into(), Unit::Day)?)?,
        Unit::Day => date,
        Unit::Hour => return Timestamp::from_second(whole - 60 * minute - second),
        Unit::Minute => return Timestamp::from_second(whole - second),
        _ => return Timestamp::from_second(whole),
    };
    Ok(first_day.to_zoned_datetime(zone)?.start_of_day()?.timestamp())
}

crate::builtins! { Time;
    /// The present time, as a float.
    #[addition]
    fn now(_vm) -> f64 { Ok(Timestamp::now().as_duration().as_secs_f64()) }

    /// The time that `string` spells in a format of `strftime`, by default in ISO 8601. Its own offset outranks `zone`.
    #[addition]
    fn parse(vm, string: Text, format: Option<OrNil<Text>>, zone: Zone) -> Value {
        let (text, format) = (string.utf8(), given(format));
        let time = match format.map_or_else(|| read_iso(text.trim()), |format| read_formatted(&format.utf8(), text.trim())) {
            Ok(Reading::Exact(time)) => Ok(time),
            Ok(Reading::Local(clock)) => or_local(vm, zone)?.to_timestamp(clock),
            Err(error) => Err(error),
        };
        time.map(seconds).map_err(|error| {
            let (text, form) = (brief(vm, string.into()), format.map_or("ISO 8601".into(), |format| brief(vm, format.into())));
            vm.raise(Class::Invinput, format_args!("{text} is not a time in the format {form}: {error}"))
        })
    }

    /// `time` as a clock in `zone` shows it, in a format of `strftime`, by default in ISO 8601 with the offset.
    #[addition]
    fn format(vm, time: Timestamp, format: Option<OrNil<Text>>, zone: Zone) -> Text {
        let (time, format) = (in_zone(vm, time, zone)?, given(format));
        let iso = if time.time_zone().iana_name() == Some("UTC") { "%FT%T%.fZ" } else { "%FT%T%.f%:z" };
        let format = format.as_ref().map_or(iso.into(), Text::utf8);
        super::bytes::check_room(vm, format.len().saturating_mul(64))?;
        match BrokenDownTime::from(&time).to_string_with_config(&Config::new().custom(PosixCustom::new()), &*format) {
            Ok(text) => vm.new_string(&text),
            Err(error) => Err(vm.raise(Class::Invfmt, format_args!("bad format of a time {format:?}: {error}"))),
        }
    }

    /// The time at which a clock in `zone` shows `[year, month, day, hour, minute, second]`. The last three are optional.
    #[addition]
    fn make(vm, date: Strict<Vector>, zone: Zone) -> Value {
        let [year, month, day, hour, minute, second] = match date.0.iter().map(Value::as_int).collect::<Option<Vec<_>>>() {
            Some(ints) if (3..=6).contains(&ints.len()) => std::array::from_fn(|index| ints.get(index).copied().unwrap_or(0)),
            _ => return Err(vm.bad_argument("make", 1, "a vector of three to six ints", date.0.into())),
        };
        let small = |number: i64| i8::try_from(number).unwrap_or(i8::MAX);
        let date = Date::new(i16::try_from(year).unwrap_or(i16::MAX), small(month), small(day));
        let Ok((date, clock)) = date.and_then(|date| Ok((date, Time::new(small(hour), small(minute), small(second), 0)?))) else {
            let spelled = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            return Err(vm.raise(Class::Parvalue, format_args!("the calendar has no {spelled}")));
        };
        let time = or_local(vm, zone)?.to_timestamp(date.to_datetime(clock));
        in_range(vm, time).map(seconds)
    }

    /// A table of the "year", "month", "day", "hour", "minute", "second", "weekday", "yearday" and "offset" of `time`.
    #[addition]
    fn parts(vm, time: Timestamp, zone: Zone) -> Table {
        let time = in_zone(vm, time, zone)?;
        let parts: [(&str, i64); 9] = [
            ("year", time.year().into()),
            ("month", time.month().into()),
            ("day", time.day().into()),
            ("hour", time.hour().into()),
            ("minute", time.minute().into()),
            ("second", time.second().into()),
            ("weekday", time.weekday().to_monday_one_offset().into()),
            ("yearday", time.day_of_year().into()),
            ("offset", time.offset().seconds().into()),
        ];
        record(vm, parts.map(|(name, number)| (name, number.into())))
    }

    /// The time `count` units after `time`. Days and larger units keep the time of day in `zone`.
    #[addition]
    fn add(vm, time: Timestamp, count: Strict<i64>, unit: Unit, zone: Zone) -> Value {
        let time = in_zone(vm, time, zone)?;
        in_range(vm, span_of(count.0, unit).and_then(|span| time.checked_add(span))).map(|sum| seconds(sum.timestamp()))
    }

    /// How many whole units lie between two times; negative if `to` is the earlier.
    #[addition]
    fn between(vm, from: Timestamp, to: Timestamp, unit: Unit, zone: Zone) -> i64 {
        let from = in_zone(vm, from, zone)?;
        let to = ZonedDateTime::new(to, from.time_zone().clone());
        in_range(vm, from.until((unit, &to))).map(|span| count_in(span, unit))
    }

    /// The start of the hour, day or other unit that `time` lies in. A week starts on Monday.
    #[addition]
    fn start_of(vm, time: Timestamp, unit: Unit, zone: Zone) -> Value {
        let start = start(time, unit, or_local(vm, zone)?);
        in_range(vm, start).map(seconds)
    }

    /// The seconds of processor time that this process has used.
    #[addition]
    fn processor(_vm) -> f64 {
        let used = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
        Ok(used.tv_sec as f64 + used.tv_nsec as f64 / 1e9)
    }
}
