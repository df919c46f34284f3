module: stats
headers: [stats.hpp]
instantiate:
  Series: stats::Series<double>
