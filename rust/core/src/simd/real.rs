//! The two precisions, and the instruction that each operation is in either.

use bytemuck::Pod;
use pulp::Simd;

macro_rules! precisions {
    ($($name:ident($($argument:ident),+) -> $output:ty = $single:ident, $double:ident;)+) => {
        pub trait Real: Pod + Into<f64> {
            type Register<S: Simd>: Pod + Send + Sync;
            type Mask<S: Simd>: Copy;
            const EPSILON: f64;

            fn round_from(value: f64) -> Self;
            fn splat<S: Simd>(simd: S, value: Self) -> Self::Register<S>;
            fn select<S: Simd>(simd: S, mask: Self::Mask<S>, a: Self::Register<S>, b: Self::Register<S>) -> Self::Register<S>;
            $(fn $name<S: Simd>(simd: S, $($argument: Self::Register<S>),+) -> $output;)+
        }
        precisions!(@implement f32, f32s, m32s, splat_f32s, select_f32s; $($name($($argument),+) -> $output = $single;)+);
        precisions!(@implement f64, f64s, m64s, splat_f64s, select_f64s; $($name($($argument),+) -> $output = $double;)+);
    };
    (@implement $real:ident, $register:ident, $mask:ident, $splat:ident, $select:ident;
     $($name:ident($($argument:ident),+) -> $output:ty = $instruction:ident;)+) => {
        impl Real for $real {
            type Register<S: Simd> = S::$register;
            type Mask<S: Simd> = S::$mask;
            const EPSILON: f64 = $real::EPSILON as f64;

            #[inline(always)]
            fn round_from(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$register {
                simd.$splat(value)
            }
            #[inline(always)]
            fn select<S: Simd>(simd: S, mask: S::$mask, a: S::$register, b: S::$register) -> S::$register {
                simd.$select(mask, a, b)
            }
            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, $($argument: S::$register),+) -> $output {
                simd.$instruction($($argument),+)
            })+
        }
    };
}

precisions! {
    add(a, b) -> Self::Register<S> = add_f32s, add_f64s;
    sub(a, b) -> Self::Register<S> = sub_f32s, sub_f64s;
    mul(a, b) -> Self::Register<S> = mul_f32s, mul_f64s;
    div(a, b) -> Self::Register<S> = div_f32s, div_f64s;
    min(a, b) -> Self::Register<S> = min_f32s, min_f64s;
    max(a, b) -> Self::Register<S> = max_f32s, max_f64s;
    neg(a) -> Self::Register<S> = neg_f32s, neg_f64s;
    mul_add(a, b, c) -> Self::Register<S> = mul_add_e_f32s, mul_add_e_f64s;
    exceeds(a, b) -> Self::Mask<S> = greater_than_f32s, greater_than_f64s;
    sum(a) -> Self = reduce_sum_f32s, reduce_sum_f64s;
    least(a) -> Self = reduce_min_f32s, reduce_min_f64s;
    greatest(a) -> Self = reduce_max_f32s, reduce_max_f64s;
}
