module: pugixml
headers: [pugixml.hpp]
libraries: [pugixml]
