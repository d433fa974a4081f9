/* Draws the stage's quad with an exported function, named by CALL, and prints the pixels. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>

#include "exported.c"

GLuint carries[3], framebuffers[4];

GLuint texture(GLenum format, int side, const void *texels) {
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, format, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return name;
}

GLuint load(const char *path, GLenum format) {
    unsigned char texels[32 * 32 * 4];
    if (fread(texels, sizeof texels, 1, fopen(path, "rb")) != 1) return 0;
    GLuint name = texture(format, 32, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    return name;
}

GLuint white(void) { return texture(GL_RGBA8, 1, "\xff\xff\xff\xff"); }

void draw_into(int carry) { glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[carry + 1]); }

void draw(void) { glDrawArrays(GL_QUADS, 0, 4); }

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL));

    GLuint depths[2];
    glGenRenderbuffers(2, depths);
    glGenFramebuffers(4, framebuffers);
    for (int carry = 2; carry >= -1; carry--) {
        GLuint colour = texture(carry < 0 ? GL_RGBA8 : GL_RGBA16, 64, NULL);
        if (carry >= 0) carries[carry] = colour;
        draw_into(carry);
        glBindRenderbuffer(GL_RENDERBUFFER, depths[carry < 0]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, 64, 64);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depths[carry < 0]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, colour, 0);
    }
    glViewport(0, 0, 64, 64);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.05, 0.05, -0.05, 0.05, 0.1, 10);
    glMatrixMode(GL_MODELVIEW);
    glTranslatef(0, 0, -2);

    const GLfloat corners[] = {-1, 1, -1, -1, 1, -1, 1, 1}, uvs[] = {0, 0, 0, 1, 1, 1, 1, 0}, *uv_sets[] = {uvs};
    glVertexPointer(2, GL_FLOAT, 0, corners);
    CALL;

    unsigned char pixels[64 * 64 * 3];
    glReadPixels(0, 0, 64, 64, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    return glGetError() != GL_NO_ERROR || fwrite(pixels, sizeof pixels, 1, stdout) != 1;
}
