//! The space `math`. `c_templates/instructions/math.h` has fast paths for ordinary arguments, which must agree.

use crate::prelude::Class;

crate::builtins! { Math;
    /// The square root of `x`.
    fn sqrt(vm, x: f64) -> f64 {
        if x < 0.0 { Err(vm.refuse(Class::Edom, "`sqrt` is not defined for", x.into())) } else { Ok(x.sqrt()) }
    }
}
