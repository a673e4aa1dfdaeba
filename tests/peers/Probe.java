import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.Operators;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;

/** Answers java.py with parquet-java: one line of tab-separated fields for each request. */
public final class Probe {
    private static final Configuration CONFIGURATION = new Configuration(false);

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            var answer = new ArrayList<>(List.of("ok"));
            try {
                var request = List.of(line.split("\t"));
                var path = request.get(1);
                var rest = request.subList(2, request.size());
                answer.addAll(switch (request.get(0)) {
                    case "read" -> digests(path, rest);
                    case "select" -> select(path, rest);
                    case "statistics" -> statistics(path);
                    default -> throw new IllegalArgumentException(line);
                });
            } catch (Exception | LinkageError error) {
                var message = error + " from " + error.getCause();
                answer = new ArrayList<>(List.of("error", message.replaceAll("\\s", " ")));
            }
            System.out.println(String.join("\t", answer));
        }
    }

    private static ParquetFileReader open(String path, FilterCompat.Filter filter) throws IOException {
        var options = HadoopReadOptions.builder(CONFIGURATION)
                .usePageChecksumVerification()
                .withRecordFilter(filter);
        return ParquetFileReader.open(new LocalInputFile(Path.of(path)), options.build());
    }

    private static MessageType project(ParquetFileReader file, List<String> columns) {
        var schema = file.getFileMetaData().getSchema();
        var fields = schema.getFields().stream().filter(field -> columns.contains(field.getName()));
        var projection = new MessageType(schema.getName(), fields.toList());
        file.setRequestedSchema(projection);
        return projection;
    }

    /** Visits every level entry of the leaves of one top-level column. */
    private static void visit(ParquetFileReader file, String name, Consumer<ColumnReader> visitor)
            throws IOException {
        var schema = project(file, List.of(name));
        var converter = new GroupRecordConverter(schema).getRootConverter();
        var createdBy = file.getFileMetaData().getCreatedBy();
        for (int group = 0; group < file.getRowGroups().size(); group++) {
            if (file.getRowGroups().get(group).getRowCount() == 0) {
                continue;
            }
            var pages = file.readRowGroup(group);
            var store = new ColumnReadStoreImpl(pages, converter, schema, createdBy);
            for (var leaf : schema.getColumns()) {
                var reader = store.getColumnReader(leaf);
                for (long left = pages.getPageReader(leaf).getTotalValueCount(); left > 0; left--) {
                    visitor.accept(reader);
                    reader.consume();
                }
            }
        }
    }

    private static Object value(ColumnReader reader) {
        var leaf = reader.getDescriptor();
        if (reader.getCurrentDefinitionLevel() < leaf.getMaxDefinitionLevel()) {
            return null;
        }
        return switch (leaf.getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> reader.getBoolean();
            case INT32 -> reader.getInteger();
            case INT64 -> reader.getLong();
            case FLOAT -> reader.getFloat();
            case DOUBLE -> reader.getDouble();
            default -> reader.getBinary().copy();
        };
    }

    private static String text(Object value) {
        if (value instanceof Binary binary) {
            return "x" + HexFormat.of().formatHex(binary.getBytes());
        } else if (value instanceof Float || value instanceof Double) {
            return "f" + ((Number) value).doubleValue();
        } else if (value instanceof Boolean flag) {
            return flag ? "i1" : "i0";
        }
        return "i" + value;
    }

    private static List<String> digests(String path, List<String> columns) throws Exception {
        var digests = new ArrayList<String>();
        try (var file = open(path, FilterCompat.NOOP)) {
            for (var name : columns) {
                var digest = MessageDigest.getInstance("SHA-256");
                digest.update(file.getFileMetaData().getSchema().getType(name).toString().getBytes(UTF_8));
                visit(file, name, reader -> {
                    var levels = reader.getCurrentRepetitionLevel() + " " + reader.getCurrentDefinitionLevel();
                    digest.update((levels + text(value(reader)) + "\n").getBytes(UTF_8));
                });
                digests.add(HexFormat.of().formatHex(digest.digest()));
            }
        }
        return digests;
    }

    private static List<String> statistics(String path) throws IOException {
        var chunks = new ArrayList<String>();
        try (var file = open(path, FilterCompat.NOOP)) {
            for (var group : file.getRowGroups()) {
                for (var chunk : group.getColumns()) {
                    var stored = chunk.getStatistics();
                    var bounds = stored.hasNonNullValue()
                            ? " " + text(stored.genericGetMin()) + " " + text(stored.genericGetMax())
                            : "";
                    chunks.add(stored.getNumNulls() + bounds);
                }
            }
        }
        return chunks;
    }

    /** The filter is a reference file, a column, a test, and the row that holds the literal. */
    private static List<String> select(String path, List<String> where) throws IOException {
        var name = where.get(1);
        var values = new ArrayList<Object>();
        Operators.Column<?> column;
        try (var file = open(where.get(0), FilterCompat.NOOP)) {
            visit(file, name, reader -> values.add(value(reader)));
            var type = file.getFileMetaData().getSchema().getType(name).asPrimitiveType();
            column = switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> FilterApi.booleanColumn(name);
                case INT32 -> FilterApi.intColumn(name);
                case INT64 -> FilterApi.longColumn(name);
                case FLOAT -> FilterApi.floatColumn(name);
                case DOUBLE -> FilterApi.doubleColumn(name);
                default -> FilterApi.binaryColumn(name);
            };
        }
        var literal = values.get(Integer.parseInt(where.get(3)));
        var filter = FilterCompat.get(predicate(column, where.get(2), literal));

        var ids = new ArrayList<String>();
        try (var file = open(path, filter)) {
            var schema = project(file, List.of("id", name));
            var columns = new ColumnIOFactory().getColumnIO(schema);
            for (PageReadStore pages; (pages = file.readNextFilteredRowGroup()) != null; ) {
                var records = columns.getRecordReader(pages, new GroupRecordConverter(schema), filter);
                for (long left = pages.getRowCount(); left > 0; left--) {
                    Group row = records.read();
                    if (row != null && !records.shouldSkipCurrentRecord()) {
                        ids.add(String.valueOf(row.getInteger("id", 0)));
                    }
                }
            }
        }
        return ids;
    }

    @SuppressWarnings("unchecked")
    private static <T extends Comparable<T>,
                    E extends Operators.Column<T> & Operators.SupportsEqNotEq,
                    O extends Operators.Column<T> & Operators.SupportsLtGt>
            FilterPredicate predicate(Operators.Column<?> column, String test, Object literal) {
        return switch (test) {
            case "=" -> FilterApi.eq((E) column, (T) literal);
            case "<" -> FilterApi.lt((O) column, (T) literal);
            case ">=" -> FilterApi.gtEq((O) column, (T) literal);
            case "IS NULL" -> FilterApi.eq((E) column, (T) null);
            default -> throw new IllegalArgumentException(test);
        };
    }
}
