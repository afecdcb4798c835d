terrane_library(history
  SOURCES archive.cc checkpoint.cc draft.cc edit_table.cc expiry_queue.cc history.cc ledger.cc log_reader.cc records.cc stored_readings.cc
  PUBLIC protobuf::libprotobuf terrane::edit
  PRIVATE absl::strings fmt::fmt)
terrane_messages(terrane_history stored.proto)
