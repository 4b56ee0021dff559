;; want: load: [42]; store: [7]
;; As top-half.wat, with no move that would clear the top half: wazero's own allocator gets this wrong on amd64.
(module
  (memory 65536 65536 shared)
  (global $which (mut i32) (i32.const 1))
  (data (i32.const 0) "\ff")
  (data (i32.const -1) "\2a")
  (func (export "load") (result i32) (local $address i32)
    (drop (i32.load8_u (local.tee $address (i32.load8_s (i32.const 0)))))
    (if (global.get $which) (then (global.set $which (i32.const 2))) (else (nop)))
    (i32.load8_u (local.get $address)))
  (func (export "store") (result i32) (local $address i32)
    (drop (i32.load8_u (local.tee $address (i32.load8_s (i32.const 0)))))
    (if (global.get $which) (then (global.set $which (i32.const 3))) (else (nop)))
    (i32.store8 (local.get $address) (i32.const 7))
    (i32.load8_u (i32.const -1))))
