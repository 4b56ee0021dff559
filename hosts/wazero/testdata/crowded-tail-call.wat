;; want: f: [7]
;; On amd64 wazero overwrites the seventh argument with the address of the callee.
(module
  (type $seven (func (param i64 i64 i64 i64 i64 i64 i64) (result i64)))
  (table funcref (elem $count))
  (func $count (type $seven)
    (if (i64.eqz (local.get 0)) (then (return (local.get 6))))
    (return_call_indirect (type $seven) (i64.sub (local.get 0) (i64.const 1))
      (local.get 2) (local.get 1) (local.get 4) (local.get 3) (local.get 5) (local.get 6) (i32.const 0)))
  (func (export "f") (result i64)
    (call $count (i64.const 1000) (i64.const 2) (i64.const 3) (i64.const 4) (i64.const 5) (i64.const 6) (i64.const 7))))
