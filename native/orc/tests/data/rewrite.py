"""Copies some columns of all.orc into cpp.orc through pyarrow, whose writer is ORC's C++ one. Run it here."""

from pyarrow import orc

COLUMNS = ["id", "flag", "tiny", "small", "outliers", "single", "money", "unique", "repeated", "list", "map", "row"]
table = orc.read_table("all.orc", columns=COLUMNS)
orc.write_table(table, "cpp.orc", compression="zlib", row_index_stride=450, dictionary_key_size_threshold=0.5)
