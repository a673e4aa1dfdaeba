"""Checks that pyarrow reads the files that parqodec encrypts, and the reverse, in each mode."""

import argparse
import base64
import itertools
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe

from values import Mismatch, expect

ROWS = range(300)
TABLE = pa.table(
    {
        "id": list(ROWS),
        "name": [None if row % 7 == 0 else f"name {row % 11}" for row in ROWS],
        "codes": [list(range(row % 4)) for row in ROWS],
    }
)
LAYOUT: dict[str, Any] = {
    "row_group_size": 200,
    "max_rows_per_page": 64,
    "write_page_index": True,
    "write_page_checksum": True,
}
PREFIX = "table/7"


@dataclass(frozen=True)
class Mode:
    cipher: str
    plain_footer: bool
    size: int
    keys: str  # one key with a prefix that is "absent", "stored" or "supplied"; or "columns"

    @property
    def algorithm(self) -> str:
        return "AES_GCM_V1" if self.cipher == "gcm" else "AES_GCM_CTR_V1"

    @property
    def prefix(self) -> bytes | None:
        return PREFIX.encode() if self.keys in ("stored", "supplied") else None

    @property
    def page_version(self) -> str:
        return "2.0" if self.size == 24 else "1.0"


class Vault(pe.KmsClient):  # type: ignore[misc]
    """Wraps a key by spelling it out, and keeps it under its master key's name."""

    def __init__(self, keys: dict[str, bytes]) -> None:
        super().__init__()
        self.keys = keys

    def wrap_key(self, key: bytes, name: str) -> bytes:
        self.keys[name] = key
        return base64.b64encode(key)

    def unwrap_key(self, wrapped: str, _name: str) -> bytes:
        return base64.b64decode(wrapped)


def key_material(name: str, key: bytes) -> str:
    """The key metadata that pyarrow's key management expects."""
    material = {
        "keyMaterialType": "PKMT1",
        "internalStorage": True,
        "isFooterKey": name == "footer",
        "kmsInstanceID": "DEFAULT",
        "kmsInstanceURL": "DEFAULT",
        "masterKeyID": name,
        "wrappedDEK": base64.b64encode(key).decode(),
        "doubleWrapping": False,
    }
    return json.dumps(material)


@dataclass(frozen=True)
class Trial:
    binary: Path
    directory: Path
    mode: Mode

    def parqodec(self, *arguments: str) -> None:
        command = [str(self.binary), *arguments]
        done = subprocess.run(command, cwd=self.directory, capture_output=True, check=False)
        expect(done.returncode == 0, (done.stdout + done.stderr).decode())

    def save(self, keys: dict[str, bytes]) -> None:
        with (self.directory / "keys").open("w") as file:
            for name, key in keys.items():
                subject = name if name == "footer" else f"column {name}"
                print(f"{subject} = {key.hex()} {key_material(name, key)}", file=file)

    def they_read_ours(self) -> None:
        mode, path = self.mode, self.directory / "ours"
        pq.write_table(TABLE, self.directory / "in", data_page_version=mode.page_version, **LAYOUT)
        keys = {"footer": bytes(range(mode.size))}
        options = ["--encrypt=keys", f"--cipher={mode.cipher}"]
        options += ["--plain-footer"] * mode.plain_footer
        options += [f"--new-aad-prefix={PREFIX}"] * bool(mode.prefix)
        options += ["--omit-aad-prefix"] * (mode.keys == "supplied")
        if mode.keys == "columns":
            keys["name"] = bytes(range(1, mode.size + 1))
            options.append("--plain-column=id")
            factory = pe.CryptoFactory(lambda _: Vault({}))
            properties = factory.file_decryption_properties(pe.KmsConnectionConfig())
        else:
            supplied = mode.prefix if mode.keys == "supplied" else None
            properties = pe.create_decryption_properties(keys["footer"], aad_prefix=supplied)
        self.save(keys)
        self.parqodec("rewrite", "in", "-o", path.name, "--force", *options)
        file = pq.ParquetFile(
            path, decryption_properties=properties, page_checksum_verification=True
        )
        expect(file.read().equals(TABLE), "other values")
        # Under a plain footer, pyarrow decrypts the metadata only of columns with their own key.
        if mode.keys == "columns" or not mode.plain_footer:
            statistics = file.metadata.row_group(1).column(1).statistics
            expect(statistics is not None and statistics.max == "name 9", str(statistics))
        if mode.keys == "columns" and mode.plain_footer:
            plain = pq.ParquetFile(path).read(["id"])
            expect(plain.equals(TABLE.select(["id"])), "other values without keys")

    def we_read_theirs(self) -> None:
        mode, keys = self.mode, {"footer": bytes(range(self.mode.size))}
        if mode.keys == "columns":
            configuration = pe.EncryptionConfiguration(
                footer_key="footer",
                column_keys={"name": ["name"]},
                encryption_algorithm=mode.algorithm,
                plaintext_footer=mode.plain_footer,
                double_wrapping=False,
                data_key_length_bits=8 * mode.size,
            )
            factory = pe.CryptoFactory(lambda _: Vault(keys))
            properties = factory.file_encryption_properties(pe.KmsConnectionConfig(), configuration)
        else:
            properties = pe.create_encryption_properties(
                keys["footer"],
                aad_prefix=mode.prefix,
                store_aad_prefix=mode.keys != "supplied",
                encryption_algorithm=mode.algorithm,
                plaintext_footer=mode.plain_footer,
            )
        pq.write_table(
            TABLE,
            self.directory / "theirs",
            encryption_properties=properties,
            data_page_version=mode.page_version,
            **LAYOUT,
        )
        self.save(keys)
        options = ["--keys=keys"] + [f"--aad-prefix={PREFIX}"] * (mode.keys == "supplied")
        self.parqodec("rewrite", "theirs", "-o", "out", "--force", "--decrypt", *options)
        expect(pq.read_table(self.directory / "out").equals(TABLE), "other values")
        self.parqodec("verify", "theirs", *options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the parqodec command")
    binary, passed, failed = parser.parse_args().binary.resolve(), 0, 0
    kinds = ("absent", "stored", "supplied", "columns")
    with TemporaryDirectory() as directory:
        for choices in itertools.product(("gcm", "ctr"), (False, True), (16, 24, 32), kinds):
            trial = Trial(binary, Path(directory), Mode(*choices))
            for check in trial.they_read_ours, trial.we_read_theirs:
                try:
                    check()
                    passed += 1
                except (Mismatch, OSError) as error:
                    print(f"{check.__name__}, {trial.mode}: {error}")
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
