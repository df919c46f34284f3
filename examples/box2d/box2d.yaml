module: box2d
headers: [box2d/box2d.h]
libraries: [box2d]
