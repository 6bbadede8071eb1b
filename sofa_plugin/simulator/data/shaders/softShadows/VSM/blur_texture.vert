// Every SOFA light compiles a shader of this name, even without shadows, and conda-forge ships none.
// Shadows need the real one, from SOFA's share/ folder.
void main() { gl_Position = ftransform(); }
