;; want: f: [0]
;; With the empty blocks gone, the last block ends in a conditional branch of over 1 MiB, which is as far as one of
;; arm64's reaches.
(module
  (memory 1)
  (func $f (param $n i32) (result i32) (local $p i32)
    (loop $outer
      (if (i32.eqz (local.get $n)) (then (return (local.get $p))))
      (loop $inner
        (local.set $p (i32.load align=1 (local.get $p))) ;; repeat
        (br_if $inner (i32.and (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 1)))
        (br $outer)))
    unreachable)
  (func (export "f") (result i32) (call $f (i32.const 4))))
