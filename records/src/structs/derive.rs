/// Implements [`Record`](trait@crate::Record), [`ToParquet`](crate::ToParquet) and, unless the type
/// has a reference in it, [`FromParquet`](crate::FromParquet). Newtypes, enums without fields and
/// types with `via` get the last two.
///
/// ```
/// use parqodec_records::Record;
///
/// #[derive(Record)]
/// struct Reading {
///     #[parquet(name = "at", logical_type = "TIMESTAMP(MILLIS,true)", field_id = 1)]
///     millis: i64,
///     #[parquet(encoding = "byte_stream_split", codec = "none", omit_stats)]
///     value: Option<f32>,
///     #[parquet(skip)]
///     is_checked: bool,
/// }
///
/// let schema = "message Reading {
///     required int64 at (TIMESTAMP(MILLIS,true)) = 1;
///     optional float value;
/// }";
/// assert_eq!(Reading::declaration()?.schema, schema.parse()?);
/// # Ok::<(), parqodec::Error>(())
/// ```
///
/// If the dependency is renamed or re-exported, `crate` gives its path:
///
/// ```
/// use parqodec_records as rows;
///
/// #[derive(rows::Record)]
/// #[parquet(crate = "rows")]
/// struct Point { x: f32 }
/// ```
///
/// The manual's page on structs lists the types and the attributes.
///
/// # What does not compile
///
/// An unknown attribute, encoding or codec:
///
/// ```compile_fail
/// #[derive(parqodec_records::Record)]
/// struct Point { #[parquet(encoding = "tiny")] x: f32 }
/// ```
///
/// A field of a type that Parquet lacks:
///
/// ```compile_fail,E0277
/// #[derive(parqodec_records::Record)]
/// struct Job { done: std::sync::Mutex<bool> }
/// ```
///
/// Types that contain each other, as a schema has a fixed depth:
///
/// ```compile_fail,E0391
/// #[derive(parqodec_records::Record)]
/// struct Folder { entries: Vec<Entry> }
/// #[derive(parqodec_records::Record)]
/// struct Entry { folder: Option<Folder> }
/// ```
pub use parqodec_derive::Record;
