%print [True, False, None, null, 2.0, -3] # prints: [true, false, null, null, 2, -3]
%print [1 + 2 * 3, (1 + 2) * 3, 8 - 2 - 1, 7 / 2, 6 / 2] # prints: [7, 9, 5, 3.5, 3]
%print [0.1 + 0.2, 1.1 * 3, 1 / 3 * 3, "10\n" + 1] # prints: [0.3, 3.3, 1, 11]
%print ([1] + [2]) # prints: [1, 2]
%print [40 == "40", "a" == "A", true == 1, [1] != [1]] # prints: [true, false, false, false]
%print ["9" < "10", "2026-01-31" < "2026-02-01", 1 < 2 <= 2] # prints: [true, true, true]
%print ("2026-01-01 10:00" > "2026-01-01T09:00") # prints: true
%print [1 in [1], "a" in {"a": 0}, "ell" in "hello", 2 not in [1]] # prints: [true, true, true, true]
%print [not 1 == 2, true or false and false] # prints: [true, true]
%print (false or null or 0 or "" or [] or {} or "all false") # prints: all false
%print (false and (%read ./missing.txt)) # prints: false
$rec = {
    "items": [ # a comment inside
        {"name": "a"},
        {"name": "b"},
    ]
}
%print [$rec.items[0].name, $rec["items"][-1].name] # prints: ["a", "b"]
