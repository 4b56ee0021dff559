;; want: f: [32]
;; On arm64 wazero counts the bits of the top half too.
(module
  (memory 1)
  (data (i32.const 0) "\ff")
  (func (export "f") (result i32) (i32.popcnt (i32.load8_s (i32.const 0)))))
