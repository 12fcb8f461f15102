/* The fit's folder and its checkpoint. tests/cli reads the other files. */
#include "base/file.h"
#include "studio.h"

#include <string.h>

/* Takes 5 steps of 12, and saves them. */
static void open_and_save(studio *s) {
    studio_open(s, WALL, 3, COLOUR(0.3f, 0.5f, 0.6f));
    studio_start_at(s, 0.2f, 0.6f, 0.5f);
    s->options.steps = 12, s->options.loss = BL_LOSS_L1;
    CHECK_OK(studio_begin(s));
    studio_step(s, 5);
    CHECK_OK(bl_fit_save(s->fit, test_path("part")));
}

static bl_status begin_and_resume(studio *s) {
    CHECK_OK(studio_begin(s));
    return bl_fit_resume(s->fit, test_path("part"));
}

static bl_text contents(const char *name) {
    bl_text text = {0};
    CHECK_OK(bl_file_read(&text, test_path(name)));
    return text;
}

TEST(a_resumed_fit_has_the_bits_of_an_unbroken_one) {
    studio s;
    open_and_save(&s);
    studio_step(&s, 7);
    CHECK_OK(bl_fit_save(s.fit, test_path("whole")));
    CHECK_OK(begin_and_resume(&s));
    CHECK(bl_fit_peek(s.fit)->step == 5);
    studio_step(&s, 7);
    CHECK_OK(bl_fit_save(s.fit, test_path("part")));
    bl_text whole = contents("whole/checkpoint"), part = contents("part/checkpoint");
    CHECK(whole.size == part.size && memcmp(whole.data, part.data, part.size) == 0);
    bl_text_clear(&whole), bl_text_clear(&part);
    studio_close(&s);
}

TEST(another_fits_checkpoint_is_refused_with_the_difference) {
    studio s;
    open_and_save(&s);
    s.options.steps = 4;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "has taken 5 steps");
    s.options.rate = 0.1f;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "rate was 0.05");
    s.options.samples = 2;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "took 8 samples");
    s.options.seed = 3;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "seed was 0");
    s.pixels[7] = 0;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "other targets");
    s.options.loss = BL_LOSS_L2;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "loss was l1");
    s.start[0] = 0;
    CHECK_FAILS(begin_and_resume(&s), BL_INVALID, "other parameters or starts");
    studio_close(&s);
}

static void expect_refusal(studio *s, const bl_text *file, size_t size, bl_status status) {
    CHECK_OK(bl_file_write(test_path("part/checkpoint"), file->data, size));
    CHECK_FAILS(bl_fit_resume(s->fit, test_path("part")), status, "part/checkpoint");
    CHECK(bl_fit_peek(s->fit)->step == 0);
    CHECK_NEAR(s, s->start, 0);
}

TEST(a_damaged_or_newer_checkpoint_changes_nothing) {
    studio s;
    open_and_save(&s);
    CHECK_OK(studio_begin(&s));
    bl_text file = contents("part/checkpoint");
    for (size_t at = 0; at < file.size; at += at < 64 ? 1 : 97) {
        expect_refusal(&s, &file, at, BL_INVALID);
        bool in_version = at >= 8 && at < 12;
        file.data[at] ^= 2;
        expect_refusal(&s, &file, file.size, in_version ? BL_UNSUPPORTED : BL_INVALID);
        file.data[at] ^= 2;
    }
    bl_text_clear(&file);
    studio_close(&s);
}

TEST(a_fit_saves_and_resumes_before_its_first_step) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.3f, 0.5f, 0.6f));
    CHECK_OK(studio_begin(&s));
    CHECK_OK(bl_fit_resume(s.fit, test_path("new/folder")));
    CHECK_OK(bl_fit_save(s.fit, test_path("new/folder")));
    studio_step(&s, 1);
    CHECK_OK(bl_fit_resume(s.fit, test_path("new/folder")));
    CHECK(bl_fit_peek(s.fit)->step == 0);
    CHECK_NEAR(&s, COLOUR(0.5f, 0.5f, 0.5f), 0);
    studio_close(&s);
}

TEST(a_folder_with_someone_elses_scene_is_refused) {
    CHECK_OK(bl_fit_check_folder(test_path("mine")));
    test_write("mine/scene.xml", "<scene/>");
    CHECK_FAILS(bl_fit_check_folder(test_path("mine")), BL_INVALID, "which no fit wrote");
    CHECK_FAILS(bl_fit_check_folder(test_path("mine/scene.xml")), BL_IO, "a file has that name");
    CHECK_FAILS(bl_fit_check_folder(""), BL_INVALID, "no name");
}
