//! Runs bindgen, and gives its output the types that the MQI means rather than those that C infers.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bindgen::callbacks::{ItemInfo, ParseCallbacks};
use syn::{Expr, ForeignItem, Item, ItemConst, ItemStruct, Lit, UnOp, parse_quote};

use crate::{defaults, macros};

/// What `src/platform` defines instead, so that the output is the same on every 64-bit platform.
const PLATFORM_ITEMS: &str = "MQCHAR|MQBYTE|MQU?LONG|MQU?INT64|MQAT_DEFAULT|MQPL_NATIVE|\
    MQ_MCA_USER_ID_LENGTH|MQENC_NATIVE|MQDCC_(SOURCE|TARGET)_ENC_NATIVE";

const NOTICE: &str =
    "// Generated from IBM MQ's cmqc.h and cmqxc.h by `.ci/bindings --write`. Do not edit.\n\n";

/// Writes the bindings for the headers in `include` to the folder `out`.
pub(crate) fn bindings(include: &Path, out: &Path) {
    let read = |name| fs::read(include.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let macros = macros::definitions(&String::from_utf8_lossy(&["cmqc.h", "cmqxc.h"].map(read).concat()));

    let (mut constants, mut types, mut functions) = (String::new(), Vec::new(), Vec::new());
    for item in run_bindgen(include).items {
        match item {
            Item::Const(item) => constants += &constant(&item, &macros),
            Item::Struct(item) => types.push(structure(item)),
            Item::ForeignMod(block) => functions.extend(block.items),
            other => types.push(other),
        }
    }
    let defaults = syn::parse_file(&defaults::translate(&types, &macros)).expect("defaults are valid Rust");

    for (name, code) in [
        ("constants.rs", constants),
        ("types.rs", print(types)),
        ("defaults.rs", print(defaults.items)),
        ("functions.rs", declarations(functions)),
    ] {
        fs::write(out.join(name), format!("{NOTICE}{code}")).expect("OUT_DIR is writable");
    }
}

fn run_bindgen(include: &Path) -> syn::File {
    #[derive(Debug)]
    struct DropStructureTags;
    impl ParseCallbacks for DropStructureTags {
        fn item_name(&self, item: ItemInfo) -> Option<String> {
            item.name.strip_prefix("tag").map(str::to_owned)
        }
    }

    let code = bindgen::builder()
        .header("wrapper.h")
        .clang_arg(format!("-I{}", include.display()))
        .allowlist_item("P{0,2}MQ.*")
        .blocklist_item(PLATFORM_ITEMS)
        .parse_callbacks(Box::new(DropStructureTags))
        .use_core()
        .generate_comments(false)
        .layout_tests(false)
        .formatter(bindgen::Formatter::None)
        .generate()
        .expect("bindgen reads the headers");
    syn::parse_file(&code.to_string()).expect("bindgen writes valid Rust")
}

fn constant(item: &ItemConst, macros: &BTreeMap<String, String>) -> String {
    let name = item.ident.to_string();
    let (sign, expression) = match &*item.expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => ("-", &*unary.expr),
        other => ("", other),
    };
    let Expr::Lit(literal) = expression else { panic!("{name} is not a literal") };
    let (ty, value) = match &literal.lit {
        Lit::ByteStr(string) => {
            let mut bytes = string.value();
            bytes.pop();
            (format!("[u8; {}]", bytes.len()), byte_array(&bytes))
        }
        Lit::Int(character) if character.suffix() == "u8" => {
            let byte: u8 = character.base10_parse().expect("a character");
            ("u8".into(), format!("b'{}'", byte.escape_ascii()))
        }
        Lit::Int(number) => {
            let ty = if name.starts_with("MQHM_") { "MQHMSG" } else { "MQLONG" };
            let magnitude: u32 = number.base10_parse().expect("a 32-bit constant");
            let value = match magnitude {
                0x8000_0000.. => format!("{magnitude:#010X}_u32 as MQLONG"),
                _ if macros[&name].starts_with("0x") => format!("{magnitude:#010X}"),
                _ => format!("{sign}{magnitude}"),
            };
            (ty.into(), value)
        }
        _ => panic!("no rule for the type of {name}"),
    };
    format!("pub const {name}: {ty} = {value};\n")
}

fn byte_array(bytes: &[u8]) -> String {
    if bytes.iter().all(|&byte| byte == 0) {
        return format!("[0; {}]", bytes.len());
    }
    format!("*b\"{}\"", bytes.escape_ascii())
}

fn structure(mut item: ItemStruct) -> Item {
    let mut names = item.fields.iter().filter_map(|field| field.ident.as_ref());
    let derive = if names.any(|name| name.to_string().contains("Password")) {
        parse_quote!(#[derive(Clone, Copy)])
    } else {
        parse_quote!(#[derive(Clone, Copy, Debug)])
    };
    item.attrs.retain(|attribute| !attribute.path().is_ident("derive"));
    item.attrs.push(derive);
    item.into()
}

/// The functions as input to the `functions!` macro of `src/verbs.rs`. Those named `MQX*` serve exits.
fn declarations(functions: Vec<ForeignItem>) -> String {
    let (for_exits, verbs): (Vec<_>, Vec<_>) = functions.into_iter().partition(
        |item| matches!(item, ForeignItem::Fn(function) if function.sig.ident.to_string().starts_with("MQX")),
    );
    let block = |label, items: Vec<ForeignItem>| {
        print(vec![parse_quote!(extern "C" { #(#items)* })]).replacen("extern \"C\"", label, 1)
    };
    let body = block("verbs", verbs) + &block("for_exits", for_exits);
    format!("functions! {{\n{}}}\n", body.lines().map(|line| format!("    {line}\n")).collect::<String>())
}

fn print(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
}
