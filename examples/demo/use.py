import stats

series = stats.Series("latency")
series.add(1.5, times=2)
series.values.append(6.0)  # writes through to the C++ vector
print(f"{series.name}: {list(series.values)}, mean {series.mean()}, {stats.trend(series.values).name}")

try:
    stats.Series("nothing").mean()
except ValueError as error:
    print(f"ValueError: {error}")
