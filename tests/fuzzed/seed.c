#define HALF 0.5f
const GLfloat tint[4] = {1, HALF, 0x1, 2 * (1 - HALF)};
[03] glActiveTextureARB(GL_TEXTURE0 + 1); /* light */
glEnable(GL_TEXTURE_2D); glBindTexture(GL_TEXTURE_2D, light);
glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE0_RGB, GL_TEXTURE0);
glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, tint);
glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, GL_SPHERE_MAP); glEnable(GL_TEXTURE_GEN_S);
glMatrixMode(GL_TEXTURE); glPushMatrix(); glRotatef(30, 0, 0, 1);
if (lit) { glEnable(GL_FOG); } else glFogf(GL_FOG_END, 3);
for (;;) glColor4ub(1, 2, 3, 4);
glEnd(); glEnable(GL_BLEND); glBlendFunc(GL_ONE, GL_ONE); draw_into(0); draw();
