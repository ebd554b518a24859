//! The list after `ORDER BY`.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Field;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;

use super::{parse, path};
use crate::path::Path;
use crate::remainder::Order;

/// NULL is the least value unless the text says otherwise, as in Spark and Flink.
pub(crate) fn order(sql: &str, fields: &[Field]) -> Result<Vec<Order<Path>>> {
    let key = |parser: &mut Parser| {
        let column = parser.parse_expr()?;
        let descending = parser.parse_one_of_keywords(&[Keyword::ASC, Keyword::DESC]) == Some(Keyword::DESC);
        let nulls_first = parser.parse_keywords(&[Keyword::NULLS, Keyword::FIRST])
            || (!parser.parse_keywords(&[Keyword::NULLS, Keyword::LAST]) && !descending);
        Ok(Order { column, descending, nulls_first })
    };
    let keys = parse(sql, &["ASC", "DESC", "NULLS"], |parser| parser.parse_comma_separated(key))?;
    let resolved = |Order { column, descending, nulls_first }| {
        let mut column = path(&column).ok_or_else(|| Error::invalid("only columns can be ordered by"))?;
        match column.resolve(fields)? {
            Some(nested) if nested.kind.is_nested() => {
                Err(Error::invalid(format!("{column} is of the type {}, which has no order", nested.kind)))
            }
            _ => Ok(Order { column, descending, nulls_first }),
        }
    };
    keys.into_iter().map(resolved).collect()
}
