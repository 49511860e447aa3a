//! `struct dino_api` of `d_api.h`: the table through which C code reaches us.
//!
//! A table needs no symbol exported from the executable, so it works in any program that uses this crate.

use super::{legacy, plain, pointer, views};

/// The pointer that the header defines in each library, and that we aim at the table.
pub const POINTER_NAME: &str = "dino_api_1";

#[repr(transparent)]
pub struct Entry(pub *const ());

/// Keeps the place of a function that no plugin ever called.
extern "C" fn unused() {}

macro_rules! table {
    ($($module:ident: $($name:ident)*;)*) => {
        pub const TABLE: &[Entry] = &[$($(Entry($module::$name as *const ()),)*)*];

        #[test]
        fn the_table_has_the_order_of_the_header() {
            let fields = super::HEADER.split("struct dino_api {").nth(1).unwrap().split("};").next().unwrap();
            // A parameter may be a pointer to a function too.
            let is_field = |&(at, _): &(usize, _)| fields[..at].matches('(').count() == fields[..at].matches(')').count();
            let name = |(at, _): (usize, _)| fields[at + 2..].split(')').next().unwrap().trim_end_matches(char::is_numeric);
            let names: Vec<_> = fields.match_indices("(*").filter(is_field).map(name).collect();
            assert_eq!(names, [$($(stringify!($name),)*)*]);
        }
    };
}

table! {
    plain: failed raise throw_value catch_value convert new_string to_string new_long new_vector length get set push
        has remove keys field set_field keep kept release call;
    legacy: value_of object_mode element_mode count set_count contents create create_packed unpack expand copy
        transpose find_entry remove_entry freeze is_frozen;
    self: unused unused unused;
    legacy: equal next_entry thaw;
    views: view new_packed;
    pointer: new_pointer to_pointer;
}
