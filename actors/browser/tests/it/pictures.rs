use agentic_html_browser::{Rect, RenderError, Renderer, Subject, Viewport};

use crate::support::*;

#[tokio::test]
async fn shoots_a_page_an_element_or_a_region_however_far_down() {
    let renderer = Renderer::new(settings());
    let page = page(
        "<div id=near style='margin:20px;width:50px;height:30px;background:#f00'></div><p hidden>Not this</p>
         <div style=height:50000px></div><div id=far style='height:40px;background:#00f'></div><div style=height:99px></div>",
    );
    let viewport = Viewport::new(300, 500).unwrap();
    let shoot = async |subject| renderer.screenshot(TENANT, &page, viewport, subject).await;
    let element = |selector| Subject::Element(page.document.resolve(selector).unwrap());

    let whole = shoot(Subject::Page).await.unwrap();
    assert_eq!((whole.width, whole.height), (300, 16_384));
    let near = shoot(element("#near")).await.unwrap();
    assert_eq!(
        (near.width, near.height, pixel(&near, 8, 8), pixel(&near, 7, 7)),
        (66, 46, [255, 0, 0], [255; 3])
    );
    assert_eq!(shoot(element("p")).await, Err(RenderError::NotShown));
    assert_eq!(renderer.usage().jobs, 1, "one render serves all three");

    assert_eq!(pixel(&shoot(element("#far")).await.unwrap(), 100, 20), [0, 0, 255]);
    let region = shoot(Subject::Region(Rect::new(10.0, 50_060.0, 40.0, 20.0))).await.unwrap();
    assert_eq!((region.width, pixel(&region, 0, 9), pixel(&region, 0, 10)), (40, [255; 3], [0, 0, 255]));

    renderer.screenshot("another tenant", &page, viewport, element("#near")).await.unwrap();
    assert_eq!(renderer.usage().jobs, 4, "tenants share no render");
}

#[tokio::test]
async fn a_picture_never_resizes_the_window() {
    let renderer = Renderer::new(settings());
    let page = page(
        "<body style='margin:0;height:20000px;background:#00f'>
         <script>visualViewport.onresize = matchMedia('(width: 300px) and (height: 500px)').onchange =
           () => document.body.style.background = '#f00'</script>",
    );
    let whole =
        renderer.screenshot(TENANT, &page, Viewport::new(300, 500).unwrap(), Subject::Page).await.unwrap();
    assert_eq!([pixel(&whole, 9, 9), pixel(&whole, 9, 16_000)], [[0, 0, 255]; 2]);
}
