// In a body, an inherited field hides the template argument of the same name.
class Register<int size> { int bytes = size; }
class Tuple<int bytes> : Register<!mul(bytes, 4)> { int Seen = bytes; }
def Quad : Tuple<2>;
//= Quad.Seen = 8
