//! SQL as a descriptor's filter. Literals stay text, so that they take their column's type exactly.

mod literal;
mod order;
mod truth;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::near_match;
use paimon_scan_table::{Field, TypeKind, Zone};
use serde_json::{Value as Json, json};
use sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget, Subscript,
    UnaryOperator, Value,
};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use self::literal::{instant, keeps_meaning};
pub(crate) use self::order::order;
use crate::path::Path;

/// The parser's trees are as deep as a chain of operators is long, and it drops and prints them by recursion.
const MOST_OPERATORS: usize = 10_000;
const LONGEST_QUOTED: usize = 300;

/// Each function's name, and its name in a descriptor.
const FUNCTIONS: [(&str, &str); 7] = [
    ("starts_with", "starts_with"),
    ("ends_with", "ends_with"),
    ("contains", "contains"),
    ("isnan", "is_nan"),
    ("array_contains", "array_contains"),
    ("array_contains_all", "array_contains_all"),
    ("arrays_overlap", "arrays_overlap"),
];

/// Plain SQL, in which words such as `user` are free to name columns.
#[derive(Debug)]
struct Dialect;

impl sqlparser::dialect::Dialect for Dialect {
    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_'
    }
}

/// A time with no offset is in `zone`.
pub(crate) fn filter(sql: &str, fields: &[Field], zone: &Zone) -> Result<Json> {
    let translator = Translator { fields, zone, can_quote: sql.len() <= LONGEST_QUOTED };
    let words = ["AND", "OR", "NOT", "LIKE", "BETWEEN", "IN", "IS"];
    translator.condition(&parse(sql, &words, |parser| parser.parse_expr())?)
}

/// `words` are those that might have been meant by one that is left over.
fn parse<T>(sql: &str, words: &[&str], rule: impl FnOnce(&mut Parser) -> Result<T, ParserError>) -> Result<T> {
    let tokens = Tokenizer::new(&Dialect, sql).tokenize_with_location().map_err(Error::invalid)?;
    let is_data = |token: &Token| {
        matches!(token, Token::Whitespace(_) | Token::Comma | Token::Number(..) | Token::SingleQuotedString(_))
    };
    if tokens.iter().filter(|token| !is_data(&token.token)).count() > MOST_OPERATORS {
        return Err(Error::invalid(format!(
            "it has over {MOST_OPERATORS} names and operators; use IN for a long list"
        )));
    }
    let mut parser = Parser::new(&Dialect).with_tokens_with_locations(tokens);
    let tree = rule(&mut parser).map_err(|error| match error {
        ParserError::TokenizerError(text) | ParserError::ParserError(text) => Error::invalid(text),
        ParserError::RecursionLimitExceeded => Error::invalid("it is nested too deeply"),
    })?;
    match parser.next_token().token {
        Token::EOF => Ok(tree),
        token => {
            let word = token.to_string();
            let hint = near_match(&word, words.iter().copied());
            Err(Error::invalid(format!("{word:?} is not expected here{hint}")))
        }
    }
}

struct Translator<'a> {
    fields: &'a [Field],
    zone: &'a Zone,
    can_quote: bool,
}

impl Translator<'_> {
    fn condition(&self, tree: &Expr) -> Result<Json> {
        let not_if = |negated: bool, test: Json| if negated { json!({"op": "not", "args": [test]}) } else { test };
        match tree {
            Expr::Nested(inner) => self.condition(inner),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => Ok(not_if(true, self.condition(expr)?)),
            Expr::BinaryOp { op: junction @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                let (mut rest, mut args) = (tree, Vec::new());
                while let Expr::BinaryOp { left, op, right } = rest
                    && op == junction
                {
                    args.push(self.condition(right)?);
                    rest = left;
                }
                args.push(self.condition(rest)?);
                args.reverse();
                Ok(json!({"op": junction.to_string().to_lowercase(), "args": args}))
            }
            Expr::BinaryOp { left, op, right } => {
                let (name, mirrored) = match op {
                    BinaryOperator::Eq => ("eq", "eq"),
                    BinaryOperator::NotEq => ("ne", "ne"),
                    BinaryOperator::Lt => ("lt", "gt"),
                    BinaryOperator::LtEq => ("le", "ge"),
                    BinaryOperator::Gt => ("gt", "lt"),
                    BinaryOperator::GtEq => ("ge", "le"),
                    _ => return Err(Error::invalid(format!("the operator {op} is not supported"))),
                };
                if path(left).is_none() && path(right).is_some() {
                    self.test(mirrored, right, Some(left))
                } else {
                    self.test(name, left, Some(right))
                }
            }
            Expr::IsTrue(inner) => truth::is(&self.condition(inner)?, true),
            Expr::IsFalse(inner) => truth::is(&self.condition(inner)?, false),
            Expr::IsNotTrue(inner) => Ok(not_if(true, truth::is(&self.condition(inner)?, true)?)),
            Expr::IsNotFalse(inner) => Ok(not_if(true, truth::is(&self.condition(inner)?, false)?)),
            Expr::IsNull(column) => self.test("is_null", column, None),
            Expr::IsNotNull(column) => self.test("is_not_null", column, None),
            Expr::In { expr, target: InTarget::List(list), negated, global: false } => {
                Ok(not_if(*negated, self.list_test("in", expr, list)?))
            }
            Expr::Between { expr, negated, low, high } => {
                Ok(not_if(*negated, self.list_test("between", expr, [&**low, &**high])?))
            }
            Expr::Like { negated, any: false, expr, pattern, escape_char: None } => {
                Ok(not_if(*negated, self.test("like", expr, Some(pattern))?))
            }
            Expr::Function(function) => self.function(&function.name.to_string(), &function.args),
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::CompoundFieldAccess { .. } => {
                Ok(json!({"op": "eq", "column": self.column(tree)?.0.in_filter(), "value": true}))
            }
            Expr::Value(value) if matches!(value.value, Value::Boolean(_)) => {
                Ok(json!({"op": if value.value == Value::Boolean(true) { "and" } else { "or" }, "args": []}))
            }
            _ => Err(self.unexpected(tree, "a supported condition")),
        }
    }

    fn function(&self, name: &str, arguments: &FunctionArguments) -> Result<Json> {
        let &(name, op) = FUNCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid(format!("there is no function {name:?}{}", near_match(name, FUNCTIONS.map(|f| f.0))))
        })?;
        let arguments = if let FunctionArguments::List(list) = arguments { &list.args[..] } else { &[] };
        let arguments = arguments.iter().map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(tree)) => Some(tree),
            _ => None,
        });
        let usage = |arguments| Err(Error::invalid(format!("write {name}({arguments})")));
        match (op, &arguments.collect::<Option<Vec<_>>>().unwrap_or_default()[..]) {
            ("is_nan", [column]) => self.test(op, column, None),
            ("is_nan", _) => usage("column"),
            ("array_contains_all" | "arrays_overlap", [column, Expr::Array(array)]) => {
                self.list_test(op, column, &array.elem)
            }
            ("array_contains_all" | "arrays_overlap", _) => usage("column, ARRAY[value, ...]"),
            (_, [column, value]) => self.test(op, column, Some(value)),
            _ => usage("column, value"),
        }
    }

    fn test(&self, op: &str, column: &Expr, value: Option<&Expr>) -> Result<Json> {
        let (column, kind) = self.column(column)?;
        let mut test = json!({"op": op, "column": column.in_filter()});
        if let Some(value) = value {
            test["value"] = self.literal(value, &column, kind)?;
        }
        Ok(test)
    }

    fn list_test<'a>(&self, op: &str, column: &Expr, values: impl IntoIterator<Item = &'a Expr>) -> Result<Json> {
        let (column, kind) = self.column(column)?;
        let values = values.into_iter().map(|value| self.literal(value, &column, kind)).collect::<Result<Vec<_>>>()?;
        Ok(json!({"op": op, "column": column.in_filter(), "values": values}))
    }

    /// With the type of its literals, which for an array is that of its elements.
    fn column(&self, tree: &Expr) -> Result<(Path, Option<&TypeKind>)> {
        let mut column = path(tree).ok_or_else(|| self.unexpected(tree, "a column"))?;
        let kind = column.resolve(self.fields)?.map(|found| &found.element_type().unwrap_or(found).kind);
        Ok((column, kind))
    }

    fn literal(&self, tree: &Expr, column: &Path, kind: Option<&TypeKind>) -> Result<Json> {
        let is_binary = kind.is_some_and(|kind| {
            matches!(
                kind,
                TypeKind::Binary(_)
                    | TypeKind::VarBinary(_)
                    | TypeKind::Blob
                    | TypeKind::Geometry(_)
                    | TypeKind::Geography(_)
            )
        });
        let (sign, value) = match tree {
            Expr::Nested(inner) => return self.literal(inner, column, kind),
            Expr::Value(value) => ("", &value.value),
            Expr::TypedString(typed) => ("", &typed.value.value),
            Expr::Cast { expr, .. } | Expr::UnaryOp { expr, .. } => match (tree, value_of(expr)) {
                (Expr::Cast { .. }, Some(value @ (Value::SingleQuotedString(_) | Value::Null))) => ("", value),
                (Expr::UnaryOp { op: UnaryOperator::Minus, .. }, Some(value @ Value::Number(..))) => ("-", value),
                (Expr::UnaryOp { op: UnaryOperator::Plus, .. }, Some(value @ Value::Number(..))) => ("", value),
                _ => return Err(self.unexpected(tree, "a literal")),
            },
            Expr::Identifier(_) => return Err(self.unexpected(tree, "a literal; text goes in 'single quotes'")),
            _ => return Err(self.unexpected(tree, "a literal")),
        };
        let stated = match tree {
            Expr::TypedString(typed) => Some(&typed.data_type),
            Expr::Cast { data_type, .. } => Some(data_type),
            _ => None,
        };
        if let (Some(stated), Some(kind), Value::SingleQuotedString(text)) = (stated, kind, value)
            && !keeps_meaning(&stated.to_string(), text, kind)
        {
            let wanted =
                format!("of the type of {:?}, which is {kind}; write the quoted text alone", column.to_string());
            return Err(self.unexpected(tree, &wanted));
        }
        match value {
            Value::Null => Ok(Json::Null),
            Value::SingleQuotedString(text) if matches!(kind, Some(TypeKind::TimestampLtz(_))) => {
                Ok(json!(instant(text, self.zone).as_ref().unwrap_or(text)))
            }
            Value::Boolean(flag) => Ok(json!(flag)),
            Value::SingleQuotedString(text) if is_binary => Ok(json!(hex::encode(text))),
            Value::SingleQuotedString(text) => Ok(json!(text)),
            Value::HexStringLiteral(digits) if is_binary || kind.is_none() => Ok(json!(digits)),
            Value::Number(digits, _) if !is_binary && !kind.is_some_and(TypeKind::is_string) => {
                Ok(json!(format!("{sign}{digits}")))
            }
            _ => {
                let remedy = if is_binary { "write X'00ff' or 'text'" } else { "text goes in 'single quotes'" };
                Err(self.unexpected(tree, &format!("a value for the column {:?}; {remedy}", column.to_string())))
            }
        }
    }

    fn unexpected(&self, tree: &Expr, wanted: &str) -> Error {
        let found = if self.can_quote { tree.to_string() } else { "one part".to_owned() };
        Error::invalid(format!("{found} is not {wanted}"))
    }
}

fn value_of(tree: &Expr) -> Option<&Value> {
    if let Expr::Value(value) = tree { Some(&value.value) } else { None }
}

fn path(tree: &Expr) -> Option<Path> {
    let of_names = |names: &[Ident]| Path { names: names.iter().map(|name| name.value.clone()).collect(), key: None };
    match tree {
        Expr::Nested(inner) => path(inner),
        Expr::Identifier(name) => Some(of_names(std::slice::from_ref(name))),
        Expr::CompoundIdentifier(names) => Some(of_names(names)),
        Expr::CompoundFieldAccess { root, access_chain } => access_chain.iter().try_fold(path(root)?, step),
        _ => None,
    }
}

/// Nothing may follow a key.
fn step(mut path: Path, access: &AccessExpr) -> Option<Path> {
    match access {
        _ if path.key.is_some() => return None,
        AccessExpr::Dot(Expr::Identifier(name)) => path.names.push(name.value.clone()),
        AccessExpr::Subscript(Subscript::Index { index }) => match value_of(index)? {
            Value::SingleQuotedString(key) => path.key = Some(key.clone()),
            _ => return None,
        },
        _ => return None,
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translate(sql: &str) -> Result<Json> {
        let kinds = [("user", TypeKind::STRING), ("raw", TypeKind::BYTES), ("at", TypeKind::TimestampLtz(6))];
        filter(sql, &kinds.map(|(name, kind)| Field::new(0, name, kind)), &Zone::parse("Asia/Shanghai")?)
    }

    #[test]
    fn conditions_become_filters() {
        let key = |path: &[&str]| if let [name] = path { json!(name) } else { json!(path) };
        let test = |op, column: &[&str], value: Json| json!({"op": op, "column": key(column), "value": value});
        let not = |test| json!({"op": "not", "args": [test]});
        for (sql, expected) in [
            ("-12.50 < a", test("gt", &["a"], json!("-12.50"))),
            (r#""a""b".`c d` <> 1e+300"#, test("ne", &["a\"b", "c d"], json!("1e+300"))),
            ("user = 'it''s'", test("eq", &["user"], json!("it's"))),
            (r"user NOT LIKE '50\%'", not(test("like", &["user"], json!(r"50\%")))),
            ("raw >= X'00ff'", test("ge", &["raw"], json!("00ff"))),
            ("raw = 'ab'", test("eq", &["raw"], json!("6162"))),
            ("date = DATE '2024-02-29'", test("eq", &["date"], json!("2024-02-29"))),
            ("f <= CAST('NaN' AS DOUBLE)", test("le", &["f"], json!("NaN"))),
            ("at < TIMESTAMP '2025-01-31 12:00:00.5'", test("lt", &["at"], json!("2025-01-31T04:00:00.5Z"))),
            ("at < DATE '2025-01-31'", test("lt", &["at"], json!("2025-01-30T16:00:00Z"))),
            ("at < '2025-01-31 12:00:00+01:00'", test("lt", &["at"], json!("2025-01-31 12:00:00+01:00"))),
            ("USER = 'a'", test("eq", &["user"], json!("a"))),
            ("s.m['k'] = 1", json!({"op": "eq", "column": {"names": ["s", "m"], "key": "k"}, "value": "1"})),
            ("NOT done", not(test("eq", &["done"], json!(true)))),
            ("a NOT IN (1, NULL)", not(json!({"op": "in", "column": "a", "values": ["1", null]}))),
            ("arrays_overlap(a, ARRAY[1])", json!({"op": "arrays_overlap", "column": "a", "values": ["1"]})),
        ] {
            assert_eq!(translate(sql), Ok(expected), "{sql}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (sql, expected) in [
            ("start_with(user, 'a')", "did you mean \"starts_with\"?"),
            ("a = 1 ANDD b = 2", "did you mean \"AND\"?"),
            ("user = \"bob\"", "single quotes"),
            ("user = 5", "5 is not a value for the column \"user\""),
            ("user = X'00'", "is not a value"),
            ("user <= DATE '2025-02-01'", "is not of the type of \"user\", which is STRING"),
            ("user <= CAST('2025-02-01' AS DATE)", "write the quoted text alone"),
            ("at = CAST('2025-02-01 12:00:00' AS DATE)", "is not of the type"),
            ("a + 1 = 2", "a + 1 is not a column"),
            ("a = CAST(1.5 AS INT)", "is not a literal"),
            ("user = 'open", "Unterminated"),
            ("user['k'] = 'a'", "needs a MAP with string keys"),
            ("a[1] = 1", "a[1] is not a column"),
            ("(a = NULL) IS NOT TRUE", "comparison with NULL"),
            ("", "Expected"),
            (&"(".repeat(500), "too deeply"),
            (&"1+".repeat(20_000), "use IN"),
        ] {
            let message = translate(sql).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn a_long_chain_is_one_junction() {
        let chain = translate(&vec!["a = 1"; 3000].join(" OR ")).unwrap();
        assert_eq!(chain["args"].as_array().unwrap().len(), 3000);
    }
}
