//! The function that tests a launch and computes what the device needs to know of it, in arithmetic that cannot wrap.

use crate::cpu::{convert, indexed_name, integer, operator, scalar, wrapping};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;
use warpproof_compiler::check::Proofs;
use warpproof_compiler::cuda::Emitted;
use warpproof_compiler::ir::{
    ArgumentKind, BinaryOp, Expr, ExprKind, Function, Kernel, Position, Refusal, Requirement, Scalar, Site, UnaryOp,
};

pub fn function(kernel: &Kernel, proofs: &Proofs, emitted: &Emitted) -> TokenStream {
    let plan = Plan { kernel };
    let tests = kernel.contracts.iter().chain(&proofs.requirements).map(|requirement| plan.test(requirement));
    let Site { file, line, .. } = kernel.site.map(|site| kernel.sites[site].clone()).unwrap_or_default();
    let needed = |value: &Expr, message: &str| {
        let (result, shown) = (plan.checked(value), plan.shown(value));
        quote!(#result.ok_or_else(|| Refusal::message(#file, #line, #message, #shown))? as u64)
    };
    let derived = emitted.derived.iter().map(|value| needed(value, "a value derived from the arguments overflows"));
    let dynamic_shared = needed(&emitted.dynamic_shared, "the size of the shared memory overflows");
    let conditions = emitted.entries.iter().map(|entry| plan.checked(&entry.condition));
    let (indices, last) = (0..emitted.entries.len(), emitted.entries.len().saturating_sub(1));
    quote! {
        unsafe fn plan(slots: &mut Slots<'_>, grid: [u32; 3]) -> Result<Plan, Refusal> {
            // The front end has said which scalar lies where in the slots.
            unsafe {
                #(#tests)*
                let dynamic_shared = #dynamic_shared;
                #(let derived = #derived; slots.derive(derived);)*
                Ok(Plan { entry: #(if #conditions == Some(true) { #indices } else)* { #last }, dynamic_shared })
            }
        }
    }
}

/// The scalar whose bits are the low ones of an integer.
pub fn from_bits(bits: TokenStream, ty: Scalar) -> TokenStream {
    let (name, unsigned) = (scalar(ty), Scalar::unsigned(ty.size()).map(scalar));
    match ty {
        Scalar::Bool => quote!((#bits != 0)),
        _ if ty.is_float() => quote!(#name::from_bits(#bits as #unsigned)),
        _ => quote!((#bits as #name)),
    }
}

struct Plan<'a> {
    kernel: &'a Kernel,
}

impl Plan<'_> {
    fn test(&self, requirement: &Requirement) -> TokenStream {
        let Site { file, line, text, .. } = &self.kernel.sites[requirement.site];
        let (holds, shown) = (self.checked(&requirement.holds), self.shown(&requirement.holds));
        let message = |message: &str| quote!(Refusal::message(#file, #line, #message, #shown));
        let (overflow, refusal) = match &requirement.refusal {
            Refusal::Message(text) => (message(&format!("{text}; testing this overflows")), message(text)),
            Refusal::OutOfBounds { block, thread, index, len } => {
                let overflow = message(&format!("the index of `{text}` overflows"));
                let [block, thread, bounds] = [&block[..], thread, &[index.clone(), len.clone()]].map(|values| {
                    let values = values.iter().map(|value| self.value(value));
                    quote!([#(u64::try_from(#values).ok()?),*])
                });
                let name = indexed_name(text);
                let witness =
                    quote!((|| Some(Refusal::out_of_bounds(#file, #line, #name, [#block, #thread], #bounds)))());
                (overflow.clone(), quote!(#witness.unwrap_or_else(|| #overflow)))
            }
        };
        quote! {
            match #holds {
                Some(true) => {}
                Some(false) => return Err(#refusal),
                None => return Err(#overflow),
            }
        }
    }

    /// The names and values of what `expr` reads.
    fn shown(&self, expr: &Expr) -> TokenStream {
        let mut values = BTreeMap::new();
        expr.visit(&mut |node| {
            let name = match *node.kind() {
                ExprKind::Argument(id)
                    if self.kernel.arguments[id].kind != ArgumentKind::Address && !node.ty.is_pair() =>
                {
                    self.kernel.arguments[id].name.clone()
                }
                ExprKind::Position(Position::GridDim, axis) => format!("grid_dim().{}", ["x", "y", "z"][axis]),
                _ => return,
            };
            values.entry(name).or_insert_with(|| self.value(node));
        });
        let (names, values) = (values.keys(), values.values());
        quote!(&[#((#names, &#values)),*])
    }

    /// An `Option`, which is `None` if `expr` overflows.
    fn checked(&self, expr: &Expr) -> TokenStream {
        let value = self.value(expr);
        quote!((|| Some(#value))())
    }

    fn value(&self, expr: &Expr) -> TokenStream {
        let ty = scalar(expr.ty);
        let operands: Vec<_> = expr.kind().operands().map(|operand| self.value(operand)).collect();
        match (expr.kind(), &operands[..]) {
            (ExprKind::Constant(bits), _) if expr.ty.is_float() => {
                from_bits(integer(bits.value, &Scalar::U64.into()), expr.ty)
            }
            (ExprKind::Constant(constant), _) => integer(constant.value, &expr.ty.into()),
            (ExprKind::Argument(id), _) => {
                let (slot, offset) =
                    (self.kernel.arguments[*id].slot.index(), self.kernel.arguments[*id].offset as usize);
                quote!(slots.get::<#ty>(#slot, #offset))
            }
            (ExprKind::Position(Position::GridDim, axis), _) => quote!((grid[#axis] as usize)),
            (ExprKind::Unary(UnaryOp::Not, _), [a]) => quote!((!#a)),
            (ExprKind::Unary(UnaryOp::Neg, _), [a]) if expr.ty.is_float() => quote!((-#a)),
            (ExprKind::Unary(UnaryOp::Neg, _), [a]) => quote!(#a.wrapping_neg()),
            (ExprKind::Binary(op, left, _), [a, b]) => binary(*op, left.ty, a, b),
            (ExprKind::Cast(from), [a]) => convert(a.clone(), &from.ty.into(), &expr.ty.into()),
            (ExprKind::Bitcast(from), [a]) if from.ty.is_float() => from_bits(quote!(#a.to_bits()), expr.ty),
            (ExprKind::Bitcast(_), [a]) => from_bits(a.clone(), expr.ty),
            (ExprKind::Select(..), [condition, then, otherwise]) => {
                quote!((if #condition { #then } else { #otherwise }))
            }
            // Rust has the method for unsigned integers alone.
            (ExprKind::Call(Function::IsPowerOfTwo, _), [a]) => quote!((#a.count_ones() == 1)),
            (ExprKind::Call(function, arguments), _) => {
                let (owner, name) = (scalar(arguments[0].ty), format_ident!("{}", function.signature().name));
                quote!(<#owner>::#name(#(#operands),*))
            }
            // No launch value holds a variable or a thread's position.
            _ => quote!(None::<#ty>?),
        }
    }
}

fn binary(op: BinaryOp, operands: Scalar, a: &TokenStream, b: &TokenStream) -> TokenStream {
    use BinaryOp::*;
    match op {
        Add if operands.is_integer() => quote!(#a.checked_add(#b)?),
        Sub if operands.is_integer() => quote!(#a.checked_sub(#b)?),
        Mul if operands.is_integer() => quote!(#a.checked_mul(#b)?),
        Div if operands.is_integer() => quote!(#a.checked_div(#b)?),
        Rem if operands.is_integer() => quote!(#a.checked_rem(#b)?),
        WrappingAdd | WrappingSub | WrappingMul | Shl | Shr => wrapping(op, a, b),
        _ => {
            let is_lazy = operands == Scalar::Bool && matches!(op, And | Or);
            let operator = operator(&op.symbol().repeat(1 + usize::from(is_lazy)));
            quote!((#a #operator #b))
        }
    }
}
