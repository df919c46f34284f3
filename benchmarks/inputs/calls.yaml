module: calls_ours
headers: [calls.hpp]
