use parqodec::format::{
    ConvertedType, DecimalType, FieldRepetitionType, LogicalType, SchemaElement, Type, VariantType,
};
use parqodec::{BatchRef, ByteArrays, Schema};

use crate::draft::*;

/// Makes the file one of no rows with these fields.
fn empty(draft: &mut Draft, fields: &str) {
    let schema: Schema = format!("message m {{ {fields} }}").parse().unwrap();
    let footer = &mut draft.footer;
    (footer.schema, footer.column_orders) = (schema.to_elements(), None);
    (footer.num_rows, footer.row_groups) = (0, Vec::new());
    draft.data.truncate(4);
}

fn annotate(
    element: &mut SchemaElement,
    logical: Option<LogicalType>,
    converted: Option<ConvertedType>,
) {
    (element.logical_type, element.converted_type) = (logical, converted);
}

fn variant(draft: &mut Draft, specification_version: Option<i8>, fields: &str) {
    empty(draft, &format!("optional group v {{ {fields} }}"));
    draft.element("v").logical_type = Some(LogicalType::Variant(VariantType {
        specification_version,
    }));
}

/// Makes the file one unshredded Variant.
fn one_variant(draft: &mut Draft, metadata: &[u8], value: &[u8]) {
    let columns = [metadata, value].map(|bytes| {
        let mut column = ByteArrays::new();
        column.push(bytes).unwrap();
        column
    });
    let schema = format!("message m {{ required group v (VARIANT) {{ {PAIR} }} }}");
    *draft = Draft::of(write(
        &schema,
        &options(),
        &columns.each_ref().map(BatchRef::new),
    ));
}

/// Makes the file a null, and then a FILE value that points into it.
fn self_reference(draft: &mut Draft, offset: i64, size: i64) {
    let schema =
        "message m { optional group f (FILE) { optional int64 offset; optional int64 size; } }";
    let numbers = [[offset], [size]];
    let batches = (numbers.each_ref()).map(|number| BatchRef::new(number).with_definition(&[0, 2]));
    *draft = Draft::of(write(schema, &options(), &batches));
}

const PAIR: &str = "required binary metadata; required binary value;";
const MAP: &str = "optional group m1 (MAP) { repeated group key_value { required int32 key; optional int32 value; } }";
const DECIMAL: &str = "required int32 d (DECIMAL(5,2));";

faults! {
    [SchemaTree] "claims 99 children" |d| d.element("pairs").num_children = Some(99);
    [SchemaTree] "no repetition" |d| d.element("text").repetition_type = None;
    [Limit] "nested deeper" |d| {
        let group = d.element("list").clone();
        d.footer.schema.splice(5..5, vec![group; 1000]);
    };
    [SchemaForm] "the root is REPEATED" |d| d.element("m").repetition_type = Some(FieldRepetitionType::REPEATED);
    [SchemaForm] "has num_children" |d| d.element("text").num_children = Some(0);
    [SchemaForm] "has the type INT32" |d| d.element("pairs").r#type = Some(Type::INT32);
    [SchemaForm] "no fields" |d| empty(d, "optional group g { }");
    [DuplicateName] "\"v\" too" |d| empty(d, "required int32 v; required int64 v;");
    [] "" |d| empty(d, "required int32 v; required group g { required int64 v; }");

    [Annotation] "which INT32 cannot have" |d| annotate(d.strip().element("number"), Some(LogicalType::String), None);
    [Annotation] "DATE, which DOUBLE" |d| annotate(d.strip().element("float"), None, Some(ConvertedType::DATE));
    [Annotation] "which a group" |d| annotate(d.element("element"), Some(LogicalType::Json), None);
    [Annotation] "precision: 10" |d| {
        empty(d, DECIMAL);
        d.element("d").logical_type = Some(LogicalType::Decimal(DecimalType { scale: 2, precision: 10 }));
    };
    [Annotation] "precision 10" |d| {
        empty(d, DECIMAL);
        (d.element("d").logical_type, d.element("d").precision) = (None, Some(10));
    };
    [Annotation] "scale: 10" |d| {
        empty(d, "required int32 d;");
        d.element("d").logical_type = Some(LogicalType::Decimal(DecimalType { scale: 10, precision: 10 }));
    };
    [Annotation] "scale 19" |d| {
        empty(d, "required int64 d;");
        annotate(d.element("d"), None, Some(ConvertedType::DECIMAL));
        (d.element("d").precision, d.element("d").scale) = (Some(19), Some(19));
    };
    [AnnotationConflict] "which disagree" |d| {
        empty(d, DECIMAL);
        d.element("d").scale = None;
    };
    [AnnotationPair] "precision or scale" |d| {
        empty(d, "required int32 d (DECIMAL(5,0));");
        d.element("d").scale = None;
    };
    [UndefinedCrs] "the metadata \"crs\"" |d| empty(d, "required binary g (GEOMETRY(projjson:crs));");
    [] "" |d| {
        empty(d, "required binary g (GEOMETRY(projjson:crs));");
        d.footer.key_value_metadata = Some(vec![("crs", "{}").into()]);
    };
    [IgnoredAnnotation] "type 24" |d| annotate(d.strip().element("number"), None, Some(ConvertedType(24)));
    [IgnoredAnnotation] "a map's repeated group" |d| {
        empty(d, MAP);
        annotate(d.element("key_value"), Some(LogicalType::Unknown), Some(ConvertedType::MAP_KEY_VALUE));
    };
    [AnnotationConflict] "ENUM" |d| d.element("text").converted_type = Some(ConvertedType::ENUM);
    [AnnotationConflict] "scale 3" |d| {
        empty(d, DECIMAL);
        d.element("d").scale = Some(3);
    };
    [AnnotationPair] "converted type alone" |d| d.element("text").logical_type = None;
    [AnnotationPair] "lacks the converted type" |d| d.element("text").converted_type = None;

    [] "" |d| empty(d, MAP);
    [GroupLayout] "not the fields" |d| annotate(d.element("element"), Some(LogicalType::List), None);
    [GroupLayout] "are optional" |d| {
        empty(d, MAP);
        d.element("key").repetition_type = Some(FieldRepetitionType::OPTIONAL);
    };
    [] "" |d| empty(d, "optional group v (VARIANT(1)) { required binary metadata; required binary value; }");
    [GroupLayout] "must be required" |d| variant(d, Some(1), &PAIR.replace("required", "optional"));
    [GroupLayout] "neither `value`" |d| variant(d, Some(1), "required binary metadata;");
    [GroupLayout] "shredded as INT96" |d| variant(d, Some(1), &format!("{PAIR} optional int96 typed_value;"));
    [GroupLayout] "required group" |d| {
        variant(d, Some(1), &format!("{PAIR} optional group typed_value {{ optional group a {{ optional binary value; }} }}"));
    };
    [Annotation] "lacks its version" |d| variant(d, None, PAIR);
    [Unsupported] "version 2" |d| variant(d, Some(2), "required int32 n;");
    [Domain] "row 1: a string is not UTF-8" |d| {
        let (mut metadata, mut values) = (ByteArrays::new(), ByteArrays::new());
        for value in [b"\x05a", b"\x05\xff"] {
            metadata.push(b"\x01\0\0").unwrap();
            values.push(value).unwrap();
        }
        let schema = format!("message m {{ required group v (VARIANT) {{ {PAIR} }} }}");
        *d = Draft::of(write(&schema, &options(), &[&metadata, &values].map(BatchRef::new)));
    };
    [LegacyLayout] "`value` must be required" |d| variant(d, Some(1), "required binary metadata; optional binary value;");
    [LegacyLayout] "both must be optional" |d| variant(d, Some(1), &format!("{PAIR} optional int32 typed_value;"));
    [LegacyLayout] "has no `value`" |d| variant(d, Some(1), "required binary metadata; optional int32 typed_value;");
    [] "" |d| one_variant(d, b"\x11\x02\0\x01\x02ab", b"\x02\x02\0\x01\0\x01\x02\0\0");
    [VariantForm] "row 0: an object's fields" |d| one_variant(d, b"\x01\x02\0\x01\x02ba", b"\x02\x02\0\x01\0\x01\x02\0\0");
    [VariantForm] "marked as sorted" |d| one_variant(d, b"\x11\x02\0\x01\x02ba", b"\0");
    [VariantForm] "an element has neither" |d| {
        let schema = "message m { required group v (VARIANT) {
            required binary metadata; optional binary value; optional group typed_value (LIST) {
                repeated group list { required group element { optional binary value; } } } } }";
        let (metadata, none) = (ByteArrays::from_strs(["\x01\0\0"]).unwrap(), ByteArrays::new());
        let element = BatchRef::new(&none).with_repetition(&[0]).with_definition(&[2]);
        *d = Draft::of(write(schema, &options(), &[BatchRef::new(&metadata), BatchRef::new(&none).with_definition(&[0]), element]));
    };
    [] "" |d| {
        self_reference(d, 4, 5);
        d.data.extend(b"bytes outside pages");
    };
    [Domain] "row 1: a FILE value has the offset -4" |d| self_reference(d, -4, 5);
    [Domain] "bytes 4..10004 of its own file" |d| self_reference(d, 4, 10_000);
    [] "" |d| empty(d, "optional group f (FILE) { optional binary uri (STRING); optional int64 size; }");
    [GroupLayout] "not the fields" |d| {
        empty(d, "optional group f (FILE) { optional int64 size; }");
        d.element("size").r#type = Some(Type::INT32);
    };
    [LegacyLayout] "list and element" |d| empty(d, "optional group l (LIST) { repeated int32 array; }");
    [LegacyLayout] "key_value, key and value" |d| empty(d, &MAP.replace("key_value", "map"));
    [LegacyLayout] "where MAP belongs" |d| empty(d, &MAP.replace("(MAP)", "(MAP_KEY_VALUE)"));
    [LegacyLayout] "outside a LIST" |d| {
        *d = Draft::single("repeated int32 n;", BatchRef::new(&[1]).with_repetition(&[0]).with_definition(&[1]));
    };
}
