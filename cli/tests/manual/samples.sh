#!/bin/sh
# Makes the files that the manual's examples name, in the current folder.
set -eu

# Writes the JSON lines of standard input to $1, with the schema whose fields are $2.
make() {
    file=$1
    echo "message m { $2 }" >fields
    shift 2
    parqodec convert - --from json --schema fields -o "$file" "$@"
    rm fields
}

awk 'BEGIN { for (n = 0; n < 1200; n++) {
    printf "{\"id\":%d,\"year\":%d,\"day\":\"%d-02-%02d\",", 4000 + n, 2023 + (n >= 400), 2023 + (n >= 400), 1 + n % (28 + (n >= 400))
    printf "\"city\":\"%s\",\"zone\":\"%c\",\"fare\":%.2f,", n % 3 ? "Oslo" : "Lima", 97 + n % 5 * 2, n * 37 % 2000 / 100
    printf "\"pickup\":{\"lat\":%d.5,\"lon\":10.5},\"driver\":{\"name\":\"d%d\"},\"photo\":\"%d.jpg\"}\n", n % 60, n % 9, n
} }' >trips.jsonl
parqodec convert trips.jsonl -o trips.parquet --row-group-rows 400
flat='--column id --column year --column day --column city --column zone --column fare'
parqodec cat trips.parquet $flat --format csv >trips.csv
gzip <trips.csv >trips.csv.gz
parqodec convert trips.csv -o more.parquet
parqodec rewrite more.parquet -o trips --partition-on year
mkdir days scratch
for name in in big upload yesterday january february days/1 days/2; do
    cp trips.parquet $name.parquet
done
rm trips.jsonl

# A byte of the first page is changed; the end is missing.
cp trips.parquet damaged.parquet
printf x | dd of=damaged.parquet bs=1 seek=100 conv=notrunc 2>/dev/null
head -c $(($(wc -c <trips.parquet) * 3 / 4)) trips.parquet >cut.parquet

echo 'footer = 00112233445566778899aabbccddeeff' >old.keys
echo 'footer = ffeeddccbbaa99887766554433221100' >new.keys
parqodec rewrite trips.parquet -o old.parquet --encrypt old.keys
parqodec rewrite trips.parquet -o rotated.parquet --encrypt new.keys

printf 'name;born;height\nRen\351e;01/02/1990;NA\nAda;03/04/1985;1,70\n' >export.csv
echo '{"user":"ada","clicks":3}' | gzip >events-1.jsonl.gz
echo '{"user":"grace"}' | gzip >events-2.jsonl.gz
mkdir -p samples/a17/profile
printf '#v4\nBos.taurus\t7\nAves\t2\n' | gzip >samples/a17/profile/taxa.tsv.gz
echo '{"id":1,"stops":["Oslo","Lima"]}' >stops.jsonl

printf '#!/bin/sh\nexec parqodec cat "$2" --format jsonl\n' >my-reader
chmod +x my-reader

make events.parquet '
    optional group items (LIST) { repeated group list { optional group element { optional double price; } } }
    optional group v (VARIANT(1)) { required binary metadata; optional binary value;
        optional group typed_value { required group id { optional binary value; optional int64 typed_value; } } }' <<END
{"items":[{"price":1.5},{"price":null}],"v":{"id":7,"tags":["a"]}}
END
cp events.parquet events.snappy.parquet
cp events.parquet variant.parquet

make flights.parquet 'required int64 month; required binary origin (STRING); optional int64 dep_delay;' <<END
{"month":11,"origin":"JFK","dep_delay":5}
{"month":12,"origin":"LGA","dep_delay":-2}
{"month":12,"origin":"JFK"}
END

# POINT (178 -18)
make ports.parquet 'required binary location (GEOGRAPHY);' <<END
{"location":"0101000000000000000040664000000000000032c0"}
END

make dremel.parquet 'repeated group Name { repeated group Language { optional binary Country (STRING); } }' <<END
{"Name":[{"Language":[{"Country":"us"},{}]},{},{"Language":[{"Country":"gb"}]}]} {"Name":[{}]}
END

make days.parquet 'repeated int32 days (DATE);' --compression none --statistics chunk <<END
{"days":["1970-01-01","2024-02-29"]} {"days":[]} {"days":["2000-01-01"]}
END

prices='optional group prices (LIST) { repeated group list { optional double element; } }'
make a.parquet "required int32 id; $prices optional binary note (STRING);" <<END
{"id":1,"prices":[1,2]} {"id":2,"prices":[]} {"id":3,"prices":[5],"note":"late"}
END
make b.parquet "required int64 id; $prices" --compression zstd <<END
{"id":1,"prices":[1,2.25]} {"id":2,"prices":[9]} {"id":3,"prices":[5]} {"id":4}
END

# The footer counts four nulls of two. Thrift stores 4 as the byte 8.
make miscounted.parquet 'optional binary s (STRING);' --statistics chunk <<END
{"s":"a"} {} {}
END
at=$(parqodec dump miscounted.parquet --part footer | awk '/null_count/ { print $1 + 1 }')
printf '\010' | dd of=miscounted.parquet bs=1 seek="$at" conv=notrunc 2>/dev/null

awk 'BEGIN { for (n = 0; n < 3000; n++)
    printf "%s%d,https://example.com/shop/items/%d,%d\n", n ? "" : "time,url,status\n", 1700000000 + n * 3 + n % 2, n * 7919 % 2500, n % 50 ? 200 : 404
}' | parqodec convert - -o logs.parquet --encoding dictionary --compression none
