module: tinyxml2
headers: [tinyxml2.h]
libraries: [tinyxml2]
