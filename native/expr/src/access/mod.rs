//! Row filters and column masks.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{Field, Source};

use crate::Rules;

#[derive(Clone)]
pub struct AccessRules;

impl AccessRules {
    pub fn parse(_filters: &[String], _masks: &[(String, String)], _fields: &[Field], _rules: &Rules) -> Result<Self> {
        Err(Error::unsupported("row filters and column masks are not evaluated"))
    }

    pub fn needed_ids(&self) -> Vec<i32> {
        Vec::new()
    }

    pub fn apply(self, _source: Box<dyn Source>, _fields: &[Field]) -> Result<Box<dyn Source>> {
        Err(Error::unsupported("row filters and column masks are not evaluated"))
    }
}
