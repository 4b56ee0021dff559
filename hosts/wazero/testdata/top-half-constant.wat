;; want: f: [42]
;; On amd64 wazero sign-extends a constant address whose bounds check it has dropped.
(module
  (memory 65536 65536 shared)
  (data (i32.const -1) "\2a")
  (global $which (mut i32) (i32.const 1))
  (func (export "f") (result i32) (local $address i32)
    (drop (i32.load8_u (local.tee $address (i32.const -1))))
    (if (global.get $which) (then (global.set $which (i32.const 2))) (else (nop)))
    (i32.load8_u (local.get $address))))
