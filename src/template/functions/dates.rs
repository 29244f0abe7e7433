//! sprig's functions on times, and the methods of a time.

use jiff::tz::TimeZone;

use super::numbers::saturating_decimal;
use crate::go::duration::{self, HOUR, SECOND};
use crate::template::Parameter::{Any, Date, Int, Receiver, Str};
use crate::template::time::{Time, zone};
use crate::template::value::Integer;
use crate::template::{Data, Error, Function, Result, Runner, Value, lacks, reads};

const DAY_LAYOUT: &str = "2006-01-02";

pub(super) static FUNCTIONS: &[Function] = &[
    reads("now", &[], |run, _| Ok(Time { is_from_clock: true, ..Time::new(run.now(), TimeZone::system()) }.into())),
    reads("date", &[Str, Any], |run, a| format(run, a[0].text(), &a[1], "Local")),
    reads("dateInZone", &[Str, Any, Str], |run, a| format(run, a[0].text(), &a[1], a[2].text())),
    reads("htmlDate", &[Any], |run, a| format(run, DAY_LAYOUT, &a[0], "Local")),
    reads("htmlDateInZone", &[Any, Str], |run, a| format(run, DAY_LAYOUT, &a[0], a[1].text())),
    reads("dateModify", &[Str, Date], |_, a| Ok(time(&a[1]).add(duration::parse(a[0].text()).unwrap_or(0))?.into())),
    reads("mustDateModify", &[Str, Date], |_, a| {
        let change =
            duration::parse(a[0].text()).ok_or_else(|| Error::failed("this is not a duration, such as `1h30m`"))?;
        Ok(time(&a[1]).add(change)?.into())
    }),
    reads("toDate", &[Str, Str], |run, a| Ok(parse(run, a)?.unwrap_or_else(Time::zero).into())),
    reads("mustToDate", &[Str, Str], |run, a| {
        parse(run, a)?.map(Value::from).ok_or_else(|| Error::failed("this date does not fit its layout"))
    }),
    reads("unixEpoch", &[Date], |_, a| Ok(time(&a[0]).since_1970(SECOND.into()).to_string().into())),
    reads("ago", &[Any], |run, a| {
        let age = age(run, &moment(run, &a[0])?);
        let whole = age.saturating_add(age.signum() * SECOND / 2);
        Ok(duration::spell(if whole.abs_diff(age) == 500_000_000 { whole / SECOND * SECOND } else { age }).into())
    }),
    reads("duration", &[Any], |_, a| {
        let seconds = int64(&a[0]).unwrap_or_else(|| saturating_decimal(a[0].text()));
        Ok(duration::spell(seconds.wrapping_mul(SECOND)).into())
    }),
    reads("durationRound", &[Any], round_duration),
];

pub(crate) static METHODS: &[Function] = &[
    reads("Format", &[Receiver, Str], |run, a| {
        run.budget.spend(4 * a[1].text().len()).map(|()| time(&a[0]).format(a[1].text()).into())
    }),
    reads("String", &[Receiver], |_, a| Ok(time(&a[0]).describe().into())),
    reads("UTC", &[Receiver], |_, a| Ok(Time::new(time(&a[0]).timestamp(), TimeZone::UTC).into())),
    reads("Local", &[Receiver], |_, a| Ok(Time::new(time(&a[0]).timestamp(), TimeZone::system()).into())),
    reads("Unix", &[Receiver], |_, a| Ok(Value::int64(time(&a[0]).since_1970(SECOND.into())))),
    reads("UnixMilli", &[Receiver], |_, a| Ok(Value::int64(time(&a[0]).since_1970(1_000_000)))),
    reads("UnixMicro", &[Receiver], |_, a| Ok(Value::int64(time(&a[0]).since_1970(1_000)))),
    reads("UnixNano", &[Receiver], |_, a| Ok(Value::int64(time(&a[0]).since_1970(1)))),
    reads("Year", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.year().into()))),
    reads("YearDay", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.day_of_year().into()))),
    reads("Day", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.day().into()))),
    reads("Hour", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.hour().into()))),
    reads("Minute", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.minute().into()))),
    reads("Second", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.second().into()))),
    reads("Nanosecond", &[Receiver], |_, a| Ok(Value::int(time(&a[0]).zoned.subsec_nanosecond().into()))),
    reads("IsZero", &[Receiver], |_, a| Ok(time(&a[0]).is_zero().into())),
    reads("After", &[Receiver, Date], |_, a| Ok((time(&a[0]).timestamp() > time(&a[1]).timestamp()).into())),
    reads("Before", &[Receiver, Date], |_, a| Ok((time(&a[0]).timestamp() < time(&a[1]).timestamp()).into())),
    reads("Equal", &[Receiver, Date], |_, a| Ok((time(&a[0]).timestamp() == time(&a[1]).timestamp()).into())),
    reads("Compare", &[Receiver, Date], |_, a| {
        Ok(Value::int(time(&a[0]).timestamp().cmp(&time(&a[1]).timestamp()) as i64))
    }),
    reads("Add", &[Receiver, Int], |_, a| Ok(time(&a[0]).add(a[1].integer())?.into())),
    reads("AddDate", &[Receiver, Int, Int, Int], |_, a| {
        Ok(time(&a[0]).add_date(a[1].integer(), a[2].integer(), a[3].integer())?.into())
    }),
    lacks("GoString"),
    lacks("In"),
    lacks("IsDST"),
    lacks("Location"),
    lacks("MarshalJSON"),
    lacks("MarshalText"),
    lacks("Month"),
    lacks("Round"),
    lacks("Sub"),
    lacks("Truncate"),
    lacks("Weekday"),
];

fn time(checked: &Value) -> &Time {
    let Data::Time(time) = &checked.data else { unreachable!("the parameter is a time") };
    time
}

fn int64(value: &Value) -> Option<i64> {
    if let Data::Int(int, Integer::Int64) = value.data { Some(int) } else { None }
}

/// A time, or seconds since 1970. Anything else is now, even a number from a values file.
fn moment(run: &Runner, value: &Value) -> Result<Time> {
    match &value.data {
        Data::Time(time) => Ok(Time::clone(time)),
        Data::Int(seconds, Integer::Int | Integer::Int64) => Time::from_seconds(*seconds),
        _ => Ok(Time::new(run.now(), TimeZone::UTC)),
    }
}

fn format(run: &Runner, layout: &str, value: &Value, zone_name: &str) -> Result<Value> {
    run.budget.spend(64 + 4 * layout.len())?;
    Ok(Time::new(moment(run, value)?.timestamp(), zone(zone_name)).format(layout).into())
}

fn parse(run: &Runner, arguments: &[Value]) -> Result<Option<Time>> {
    run.budget.spend(64 + 4 * arguments[0].text().len())?;
    Time::parse(arguments[0].text(), arguments[1].text())
}

fn age(run: &Runner, time: &Time) -> i64 {
    run.now().duration_since(time.timestamp()).as_nanos().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn round_duration(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    const DAY: i64 = 24 * HOUR;
    let size = match &arguments[0].data {
        Data::Time(time) => age(run, time),
        _ => int64(&arguments[0]).or_else(|| duration::parse(arguments[0].text())).unwrap_or(0),
    };
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (60 * SECOND, "m"), (SECOND, "s")];
    let unit = units.into_iter().find(|(unit, _)| size.saturating_abs() > *unit);
    Ok(unit.map_or_else(|| "0s".into(), |(unit, name)| format!("{}{name}", size.saturating_abs() / unit).into()))
}
