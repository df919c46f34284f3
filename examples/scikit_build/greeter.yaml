module: greeter
headers: [greeter.hpp]
