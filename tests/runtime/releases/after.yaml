module: after
headers: [both.hpp]
namespaces: [both]
