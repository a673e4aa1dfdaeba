use parqodec_records::Record;

#[derive(Clone, Debug, PartialEq, Record)]
#[parquet(name = "a \"row\"")]
pub struct Row {
    #[parquet(name = "userId", field_id = 1)]
    pub user_id: i64,
    #[parquet(name = "type")]
    pub type_: Option<String>,
    #[parquet(name = "self")]
    pub self_: bool,
    #[parquet(name = "")]
    pub field: u16,
    #[parquet(name = "größe", logical_type = "DATE")]
    pub gre: i32,
    #[parquet(name = "user id", logical_type = "DECIMAL(9,2)")]
    pub user_id_2: i32,
    #[parquet(name = "2\")] } fn main() {\n\u{202e}\\")]
    pub field_2_fn_main: i32,
    // Left out, since several fields have its name: "twin"
    // Left out, since several fields have its name: "twin"
    pub pair: parqodec_records::Datum,
    pub option: Option<Option2>,
    #[parquet(logical_type = "INTEGER(8,false)")]
    pub bytes: Option<Vec<i32>>,
    #[parquet(name = "Row")]
    pub row: Vec<Row3>,
    pub days: Vec<(DaysKey, DaysItem)>,
    #[parquet(logical_type = "ENUM")]
    pub set: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Record)]
pub struct Option2 {
    pub row: Row2,
}

#[derive(Clone, Debug, PartialEq, Record)]
pub struct Row2 {
    pub half: parqodec_records::f16,
}

#[derive(Clone, Debug, PartialEq, Record)]
pub struct Row3 {
    #[parquet(logical_type = "JSON")]
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Record)]
pub struct DaysKey(#[parquet(logical_type = "DATE")] pub i32);

#[derive(Clone, Debug, PartialEq, Record)]
pub struct DaysItem(#[parquet(field_id = 7)] pub Option<f64>);
