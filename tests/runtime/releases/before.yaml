module: before
headers: [both.hpp]
namespaces: [both]
