//! Translates IBM's `*_DEFAULT` initialisers to Rust. Constants stay symbolic, so that one translation
//! is right on every platform.

use std::collections::{BTreeMap, HashMap};

use syn::{Expr, Item, ItemStruct, Lit, Type};

use crate::macros::elements;

/// The `impl` blocks that give each structure its defaults, and the constants that are structures.
pub(crate) fn translate(items: &[Item], macros: &BTreeMap<String, String>) -> String {
    let types = Types::of(items);
    let mut code = String::new();
    for item in items {
        let Item::Struct(structure) = item else { continue };
        let name = structure.ident.to_string();
        if structure.fields.iter().any(|field| field.ident.as_ref().is_some_and(|name| name == "_unused")) {
            continue; // declared but not defined in these headers
        }
        code += &format!("impl {name} {{");
        for constant in ["DEFAULT", "CLIENT_CONN_DEFAULT"] {
            let list = match macros.get(&format!("{name}_{constant}")) {
                Some(list) => list.as_str(),
                None if constant == "DEFAULT" => "", // C fills what is left out with zeros
                None => continue,
            };
            code += &format!("pub const {constant}: Self = {};", types.structure(structure, list));
        }
        code += &format!("}} impl Default for {name} {{ fn default() -> Self {{ Self::DEFAULT }} }}");
    }
    for name in ["MQPROP_INQUIRE_ALL", "MQPROP_INQUIRE_ALL_USR"] {
        let value = types.structure(types.structures["MQCHARV"], &macros[name]);
        code += &format!("pub const {name}: MQCHARV = {value};");
    }
    code
}

struct Types<'a> {
    aliases: HashMap<String, &'a Type>,
    structures: HashMap<String, &'a ItemStruct>,
}

impl<'a> Types<'a> {
    fn of(items: &'a [Item]) -> Self {
        let (mut aliases, mut structures) = (HashMap::new(), HashMap::new());
        for item in items {
            match item {
                Item::Type(alias) => _ = aliases.insert(alias.ident.to_string(), &*alias.ty),
                Item::Struct(structure) => _ = structures.insert(structure.ident.to_string(), structure),
                _ => {}
            }
        }
        Self { aliases, structures }
    }

    fn structure(&self, structure: &ItemStruct, list: &str) -> String {
        let mut values = elements(list).into_iter();
        let mut code = format!("{} {{", structure.ident);
        for field in &structure.fields {
            let name = field.ident.as_ref().expect("C fields have names");
            code += &format!("{name}: {},", self.value(&field.ty, values.next().unwrap_or("")));
        }
        assert_eq!(values.next(), None, "{} has more initialisers than fields", structure.ident);
        code + "}"
    }

    /// `text` as a value of type `ty`. Empty text stands for zero.
    fn value(&self, ty: &Type, text: &str) -> String {
        let text = text.trim_matches(['{', '}', '(', ')', ' ']);
        match ty {
            Type::Ptr(_) => match text.find('"') {
                Some(string) => format!("c{}.as_ptr().cast_mut().cast()", &text[string..]),
                None => null(text, "null_mut()"),
            },
            Type::Array(array) => match &array.len {
                Expr::Lit(syn::ExprLit { lit: Lit::Int(length), .. }) => {
                    self.array(&array.elem, length.base10_parse().expect("an array length"), text)
                }
                _ => panic!("bindgen writes array lengths as numbers"),
            },
            Type::Path(path) => {
                let name = path.path.segments.last().expect("a type name").ident.to_string();
                match (self.aliases.get(&name), self.structures.get(&name)) {
                    (Some(aliased), _) => self.value(aliased, text),
                    (_, Some(_)) if text == format!("{name}_DEFAULT") => format!("{name}::DEFAULT"),
                    (_, Some(structure)) => self.structure(structure, text),
                    _ if name == "Option" => null(text, "None"),
                    _ if text.is_empty() || text == r"'\0'" => "0".into(),
                    _ if text.starts_with('\'') => format!("b{text}"),
                    _ => text.into(),
                }
            }
            _ => panic!("no rule for the type that {text:?} initialises"),
        }
    }

    fn array(&self, element: &Type, length: usize, text: &str) -> String {
        if let Some(constant) = text.strip_suffix("_ARRAY") {
            return format!("padded(&{constant})");
        }
        let mut values: Vec<_> = match text {
            r#""""# | r#""\0""# => Vec::new(),
            _ if text.starts_with('"') => return format!("padded(b{text})"),
            _ => elements(text).into_iter().map(|text| self.value(element, text)).collect(),
        };
        assert!(values.len() <= length, "{text} does not fit {length} elements");
        values.resize(length, self.value(element, ""));
        if values.iter().all(|value| *value == values[0]) {
            return format!("[{}; {length}]", values[0]);
        }
        format!("[{}]", values.join(","))
    }
}

fn null(text: &str, rust: &str) -> String {
    assert!(["", "0", "NULL"].contains(&text), "a pointer is initialised with {text}");
    rust.into()
}
