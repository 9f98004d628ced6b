"""How tools report a failure, and the lines of each report that an agent cannot do without, marked with `!`."""

REPORTS = {
    "pytest": """
 =================================== FAILURES ===================================
!_________________________________ test_total ___________________________________

     def test_total():
         cart = Cart([5, 7])
!>       assert cart.total() == 13
!E       assert 12 == 13
!E        +  where 12 = total()

!tests/test_cart.py:18: AssertionError
!FAILED tests/test_cart.py::test_total - assert 12 == 13
!========================= 1 failed, 412 passed in 3.21s =========================
""",
    "unittest": """
 ======================================================================
!ERROR: test_refund (tests.test_pay.PayTest.test_refund)
 ----------------------------------------------------------------------
 Traceback (most recent call last):
   File "/app/tests/test_pay.py", line 9, in test_refund
     refund(order)
!  File "/app/pay.py", line 31, in refund
!    return json.loads(reply)["id"]
   File "/usr/lib/python3.12/json/__init__.py", line 346, in loads
     return _default_decoder.decode(s)
!json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)
!Ran 212 tests in 1.204s
!FAILED (errors=1)
""",
    "jest": """
!FAIL src/cart.test.js
!  ● cart › adds tax

!    expect(received).toBe(expected) // Object.is equality

!    Expected: 120
!    Received: 80

       3 | test('adds tax', () => {
     > 4 |   expect(withTax(100)).toBe(120);
         |                        ^

!      at Object.toBe (src/cart.test.js:4:24)
!Tests:       1 failed, 300 passed, 301 total
""",
    "vitest": """
! FAIL  src/sum.test.ts > sum > carries
!AssertionError: expected 3 to be 4 // Object.is equality
! ❯ src/sum.test.ts:7:22
!      Tests  1 failed | 90 passed (91)
""",
    "bun": """
 5 |   expect(slug("A b")).toBe("a-b");
                           ^
!error: expect(received).toBe(expected)

!Expected: "a-b"
!Received: "a b"

!      at <anonymous> (/app/slug.test.ts:5:23)
!(fail) slug > joins words [0.31ms]
! 1 fail
""",
    "go": """
 === RUN   TestPush
!    push_test.go:88: got 2 refs, want 3
!--- FAIL: TestPush (0.02s)
!FAIL\texample.com/sync/push\t0.415s
""",
    "cargo test": """
!test parse::keeps_sign ... FAILED
!thread 'parse::keeps_sign' panicked at src/parse.rs:52:9:
!assertion `left == right` failed
!  left: 4
! right: -4
!test result: FAILED. 130 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.05s
""",
    "rustc": """
!error[E0308]: mismatched types
!  --> src/main.rs:14:18
    |
!   |            ---   ^^^^^^ expected `u32`, found `&str`
!error: could not compile `shop` (bin "shop") due to 1 previous error
""",
    "tsc": """
!src/view.ts(200,34): error TS2339: Property 'then' does not exist on type 'never'.
!src/list.ts:12:5 - error TS2322: Type 'string' is not assignable to type 'number'.
!Found 2 errors in 2 files.
""",
    "eslint": """
!/app/src/list.js
    2:1   warning  Unexpected console statement  no-console
!  14:7   error    'total' is assigned a value but never used  no-unused-vars
!✖ 2 problems (1 error, 1 warning)
""",
    "ruff": """
!F401 [*] `os` imported but unused
! --> shop/cart.py:1:8
!Found 1 error.
""",
    "gcc": """
!ledger.c:41:7: error: 'total' undeclared (first use in this function)
!/usr/bin/ld: main.o: undefined reference to `post_entry'
!make: *** [Makefile:12: ledger] Error 1
""",
    "java": """
!Exception in thread "main" java.lang.IllegalStateException: pool closed
 \tat java.base/java.util.Objects.check(Objects.java:10)
!\tat com.shop.Pool.take(Pool.java:77)
!Caused by: java.net.ConnectException: Connection refused
""",
    "rspec": """
!  1) Cart adds tax
!     Failure/Error: expect(cart.total).to eq(120)
!       expected: 120
!            got: 80
!     # ./spec/cart_spec.rb:9:in `block (2 levels)'
!88 examples, 1 failure
""",
    "terraform": """
 ╷
!│ Error: Invalid reference
 │
!│   on main.tf line 14, in resource "aws_instance" "web":
 │   14:   ami = foo
 ╵
""",
    "dune": """
!File "lib/cart.ml", line 18, characters 4-9:
 18 |     total
          ^^^^^
!Error: Unbound value total
""",
    "installers": """
!npm error code ERESOLVE
!ERROR: No matching distribution found for leftpad==9
!E: Unable to locate package libfoo
""",
    "logs": """
!2026-03-01 10:00:07 ERROR worker-3 lost its lease on shard 12
!{"ts":"2026-03-01T10:00:08Z","level":"error","msg":"disk quota exceeded"}
!web-1  | TypeError: Cannot read properties of undefined (reading 'id')
!upload of batch 7 failed after three tries
""",
}


def report(name):
    """Its text, and the lines that must be kept."""
    lines = REPORTS[name].strip("\n").split("\n")
    return "".join(line[1:] + "\n" for line in lines), [line[1:] for line in lines if line[:1] == "!"]


def noise(count, start=0):
    return "".join(
        f"served request {number} from shard {number % 7} in {number % 90} ms\n"
        for number in range(start, start + count)
    )


def failing_run(lines=600):
    return noise(lines // 2) + report("pytest")[0] + noise(lines // 2, lines // 2)
