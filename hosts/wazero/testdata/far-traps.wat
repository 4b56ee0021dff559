;; want: a: [2]; b: wasm error: integer divide by zero; c: wasm error: out of bounds memory access; d: [1]
;; The first checks are over 1 MiB from their stubs. One tests all 64 bits of a register, and the others the flags.
;; The last block ends in a far branch too.
(module
  (memory 1)
  (func $f (param $divisor i64) (param $p i32) (param $n i32) (result i64) (local $quotient i64)
    (local.set $quotient (i64.div_u (i64.const 0x200000000) (local.get $divisor)))
    (loop $outer
      (if (i32.eqz (local.get $n)) (then (return (i64.add (local.get $quotient) (i64.extend_i32_u (local.get $p))))))
      (loop $inner
        (local.set $p (i32.load align=1 (local.get $p))) ;; repeat
        (br_if $inner (i32.and (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 1)))
        (br $outer)))
    unreachable)
  (func (export "a") (result i64) (call $f (i64.const 0x100000000) (i32.const 0) (i32.const 2)))
  (func (export "b") (result i64) (call $f (i64.const 0) (i32.const 0) (i32.const 2)))
  (func (export "c") (result i64) (call $f (i64.const 1) (i32.const 65535) (i32.const 2)))
  (func (export "d") (result i64) (call $f (i64.const 0x200000000) (i32.const 0) (i32.const 0))))
