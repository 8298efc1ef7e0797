/** The exports of ext/wasm/reader.c. A C pointer or bool is a number here. */
export interface Exports {
  memory: WebAssembly.Memory;
  allocate(size: number): number;
  release(block: number): void;
  blob_offset(): number;
  verify(filter: number, size: number): number;
  stated_size(filter: number): number;
  check_text(filter: number, text: number, size: number): number;
  check_texts(filter: number, texts: number, size: number, count: number, answers: number): number;
  set_null(): void;
  set_integer(integer: bigint): void;
  set_real(real: number): void;
  set_text(bytes: number, size: number): void;
  set_blob(bytes: number, size: number): void;
  check_value(filter: number): number;
  write_tag(to: number): number;
  write_part(to: number): number;
  write_info(filter: number, to: number): void;
  collation_name(filter: number): number;
  number_kinds(filter: number, column: number, passing: number): number;
  kind_name(kinds: number, nth: number): number;
}
