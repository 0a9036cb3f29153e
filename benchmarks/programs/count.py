n = 0
for i in range(1, 1_000_001):
    n = n + i
print(n)
